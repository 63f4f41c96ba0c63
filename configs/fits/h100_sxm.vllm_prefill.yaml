# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "vllm-hopper"
  launch_overhead: 0.5 us
  op_overhead: 3.732 us
  attention_overhead: 4.931 us
  block_overhead: 2.15 us
  score_instructions: 0
  cache_instructions: 4.093
clock: 1622 MHz
components:
  tensor:
    command_overhead: 243 cycles
  lanes:
    issue_share: 0.1367
  noc:
    latency: 191 cycles
  dram:
    tREFI: 2.889 us
calibration:
  measurements: "h100_sxm.vllm_prefill.csv"
  rows: 48
  held_out: true
  median_error_pct: 12.17
  low_error_pct: -39.38
  high_error_pct: 16.27
