# The stack that fits the even rows of a100_pcie_80gb.torch_bmm.csv.
version: 1
extends: a100-pcie-80gb
stack:
  extends: pytorch-bmm
  op_overhead: 43.03 us
  block_overhead: 0 us
  result_instructions: 0
calibration:
  measurements: a100_pcie_80gb.torch_bmm.csv
  rows: 100
  median_error_pct: 8.3
  low_error_pct: -39.5
  high_error_pct: 16.5
