# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "vllm-hopper"
  launch_overhead: 0.5 us
  op_overhead: 0.5964 us
  attention_overhead: 4.821 us
  block_overhead: 1.393 us
  score_instructions: 0.03237
  cache_instructions: 5.38
clock: 1800 MHz
components:
  tensor:
    command_overhead: 275 cycles
  lanes:
    issue_share: 0.5619
  noc:
    latency: 318 cycles
  dram:
    tREFI: 3.169 us
calibration:
  measurements: "h100_sxm.vllm_decode.csv"
  rows: 48
  held_out: true
  median_error_pct: 7.29
  low_error_pct: -17.57
  high_error_pct: 11.30
