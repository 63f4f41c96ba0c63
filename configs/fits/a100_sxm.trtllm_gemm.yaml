# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "serving-ampere"
  launch_overhead: 1.02 us
  quantised_overhead: 6.471 us
  block_overhead: 1.068 us
  result_instructions: 13.89
clock: 1348 MHz
components:
  tensor:
    command_overhead: 126 cycles
  lanes:
    command_overhead: 8 cycles
    issue_share: 0.6274
  noc:
    latency: 117 cycles
  dram:
    tREFI: 2.439 us
calibration:
  measurements: "a100_sxm.trtllm_gemm.csv"
  rows: 48
  held_out: true
  median_error_pct: 8.87
  low_error_pct: -16.01
  high_error_pct: 12.20
