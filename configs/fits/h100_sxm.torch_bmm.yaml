# The stack that fits the even rows of h100_sxm.torch_bmm.csv.
version: 1
extends: h100
stack:
  extends: pytorch-bmm
  op_overhead: 13.61 us
  block_overhead: 3.62 us
  result_instructions: 31.29
calibration:
  measurements: h100_sxm.torch_bmm.csv
  rows: 100
  median_error_pct: 3.4
  low_error_pct: -9.9
  high_error_pct: 8.5
