# The stack that fits the even rows of h100_sxm.torch_linear.csv.
version: 1
extends: h100
stack:
  extends: pytorch-linear-hopper
  op_overhead: 33.64 us
  block_overhead: 1.24 us
  result_instructions: 13.63
calibration:
  measurements: h100_sxm.torch_linear.csv
  rows: 100
  median_error_pct: 4.8
  low_error_pct: -16.1
  high_error_pct: 8.3
