# The stack that fits the even rows of a100_pcie_80gb.torch_linear.csv.
version: 1
extends: a100-pcie-80gb
stack:
  extends: pytorch-eager
  op_overhead: 42.84 us
  block_overhead: 0.43 us
  result_instructions: 18.36
calibration:
  measurements: a100_pcie_80gb.torch_linear.csv
  rows: 100
  median_error_pct: 5.7
  low_error_pct: -10.9
  high_error_pct: 7.8
