# The stack that fits the even rows of t4.deepbench_int8.csv.
version: 1
extends: t4
stack:
  extends: cublas-dp4a
  launch_overhead: 4.06 us
  block_overhead: 0.37 us
  result_instructions: 2.22
calibration:
  measurements: t4.deepbench_int8.csv
  rows: 37
  median_error_pct: 5.4
  low_error_pct: -70.7
  high_error_pct: 8.5
