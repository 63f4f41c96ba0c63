# Fitted by xsim calibrate.
version: 1
extends: "t4"
stack:
  extends: "cublas-dp4a"
  launch_overhead: 3.312 us
  block_overhead: 0.3991 us
  result_instructions: 29.85
  op_overhead: 0.2758 us
  quantised_overhead: 0.009697 us
clock: 1189 MHz
components:
  lanes:
    command_overhead: 0 cycles
  noc:
    latency: 95 cycles
  dram:
    tRFC: 417.8 ns
calibration:
  measurements: "t4.deepbench_int8.csv"
  rows: 37
  held_out: true
  median_error_pct: 6.36
  low_error_pct: -58.11
  high_error_pct: 19.19
