# The stack that fits the even rows of a100_pcie_40gb.torch_linear.csv.
version: 1
extends: a100-pcie-40gb
stack:
  extends: pytorch-eager
  op_overhead: 52.06 us
  block_overhead: 1.46 us
  result_instructions: 16.73
calibration:
  measurements: a100_pcie_40gb.torch_linear.csv
  rows: 100
  median_error_pct: 8.9
  low_error_pct: -26.1
  high_error_pct: 11.0
