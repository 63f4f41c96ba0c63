# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "pytorch-eager"
  launch_overhead: 3.688 us
  op_overhead: 31.42 us
  result_instructions: 9.75
clock: 1768 MHz
components:
  lanes:
    command_overhead: 800 cycles
  noc:
    latency: 103 cycles
  dram:
    tREFI: 3.328 us
calibration:
  measurements: "h100_sxm.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 2.04
  low_error_pct: -12.75
  high_error_pct: 3.78
