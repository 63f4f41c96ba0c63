# The stack that fits the even rows of t4.torch_bmm.csv.
version: 1
extends: t4
stack:
  extends: pytorch-bmm-64
  op_overhead: 30.39 us
  block_overhead: 0 us
  result_instructions: 24.54
calibration:
  measurements: t4.torch_bmm.csv
  rows: 64
  median_error_pct: 16.7
  low_error_pct: -23.0
  high_error_pct: 28.1
