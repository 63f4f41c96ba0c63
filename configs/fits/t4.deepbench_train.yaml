# The stack that fits the even rows of t4.deepbench_train.csv.
version: 1
extends: t4
stack:
  extends: cublas-queue
  launch_overhead: 8 us
  block_overhead: 0.92 us
  result_instructions: 0
calibration:
  measurements: t4.deepbench_train.csv
  rows: 64
  median_error_pct: 7.2
  low_error_pct: -10.8
  high_error_pct: 17.0
