# Fitted by xsim calibrate.
version: 1
extends: "t4"
stack:
  extends: "pytorch-bmm"
  launch_overhead: 8 us
  op_overhead: 16.17 us
  block_overhead: 3 us
  result_instructions: 18.17
clock: 815.9 MHz
components:
  lanes:
    command_overhead: 772 cycles
  noc:
    latency: 80 cycles
  dram:
    tRFC: 450 ns
calibration:
  measurements: "t4.torch_bmm.csv"
  rows: 48
  held_out: true
  median_error_pct: 13.96
  low_error_pct: -26.22
  high_error_pct: 45.26
