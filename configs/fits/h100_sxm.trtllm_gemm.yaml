# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "serving-hopper"
  launch_overhead: 0.5 us
  op_overhead: 1.418 us
  quantised_overhead: 9.138 us
  block_overhead: 0 us
  result_instructions: 14.35
clock: 1832 MHz
components:
  tensor:
    command_overhead: 248 cycles
  lanes:
    command_overhead: 351 cycles
    issue_share: 0.5566
  noc:
    latency: 80 cycles
  dram:
    tREFI: 2.855 us
calibration:
  measurements: "h100_sxm.trtllm_gemm.csv"
  rows: 48
  held_out: true
  median_error_pct: 5.76
  low_error_pct: -11.46
  high_error_pct: 8.67
