# The stack that fits the even rows of t4.torch_linear.csv.
version: 1
extends: t4
stack:
  extends: pytorch-linear
  op_overhead: 50.47 us
  block_overhead: 0.15 us
  result_instructions: 48
calibration:
  measurements: t4.torch_linear.csv
  rows: 64
  median_error_pct: 17.3
  low_error_pct: -36.8
  high_error_pct: 12.5
