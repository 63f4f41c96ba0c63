# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "tensorrt-llm"
  launch_overhead: 0.9027 us
  attention_overhead: 0.3024 us
  block_overhead: 3 us
  score_instructions: 0
  cache_instructions: 8.025
clock: 1590 MHz
components:
  tensor:
    command_overhead: 103 cycles
  lanes:
    command_overhead: 130 cycles
    issue_share: 0.5789
  noc:
    latency: 205 cycles
  dram:
    tREFI: 3.043 us
calibration:
  measurements: "h100_sxm.trtllm_decode.csv"
  rows: 48
  held_out: true
  median_error_pct: 14.95
  low_error_pct: -33.40
  high_error_pct: 27.81
