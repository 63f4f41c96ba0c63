# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "vllm-ampere"
  launch_overhead: 0.5022 us
  op_overhead: 2.706 us
  attention_overhead: 5.595 us
  block_overhead: 2.392 us
  score_instructions: 8.277
clock: 1288 MHz
components:
  tensor:
    command_overhead: 37 cycles
  lanes:
    issue_share: 0.524
  noc:
    latency: 224 cycles
  dram:
    tREFI: 1.95 us
calibration:
  measurements: "a100_sxm.vllm_prefill.csv"
  rows: 48
  held_out: true
  median_error_pct: 10.23
  low_error_pct: -25.27
  high_error_pct: 19.90
