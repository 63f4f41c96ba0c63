# Fitted by xsim calibrate.
version: 1
extends: "t4"
stack:
  extends: "pytorch-linear"
  launch_overhead: 0.5 us
  op_overhead: 48.02 us
  result_instructions: 0
clock: 706.9 MHz
components:
  lanes:
    command_overhead: 0 cycles
  noc:
    latency: 80 cycles
  dram:
    tRFC: 120 ns
calibration:
  measurements: "t4.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 16.61
  low_error_pct: -33.05
  high_error_pct: 23.54
