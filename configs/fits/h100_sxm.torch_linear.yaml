# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "pytorch-linear"
  launch_overhead: 7.195 us
  op_overhead: 25.04 us
  result_instructions: 0
clock: 1710 MHz
components:
  lanes:
    command_overhead: 357 cycles
  noc:
    latency: 307 cycles
  dram:
    tREFI: 3.462 us
calibration:
  measurements: "h100_sxm.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 2.68
  low_error_pct: -12.33
  high_error_pct: 6.02
