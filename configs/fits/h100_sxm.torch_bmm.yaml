# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "pytorch-bmm"
  launch_overhead: 4.377 us
  op_overhead: 12.04 us
  block_overhead: 2.255 us
  result_instructions: 25.06
clock: 1931 MHz
components:
  lanes:
    command_overhead: 659 cycles
  noc:
    latency: 118 cycles
  dram:
    tREFI: 2.683 us
calibration:
  measurements: "h100_sxm.torch_bmm.csv"
  rows: 48
  held_out: true
  median_error_pct: 4.16
  low_error_pct: -8.13
  high_error_pct: 5.54
