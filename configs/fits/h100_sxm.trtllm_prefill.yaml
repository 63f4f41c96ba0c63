# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "tensorrt-llm"
  launch_overhead: 0.5 us
  op_overhead: 5.25 us
  attention_overhead: 1.185 us
  block_overhead: 2.291 us
  score_instructions: 0
  cache_instructions: 1.821
clock: 1802 MHz
components:
  tensor:
    command_overhead: 24 cycles
  lanes:
    issue_share: 1
  noc:
    latency: 99 cycles
  dram:
    tREFI: 3.9 us
calibration:
  measurements: "h100_sxm.trtllm_prefill.csv"
  rows: 48
  held_out: true
  median_error_pct: 13.66
  low_error_pct: -44.68
  high_error_pct: 17.93
