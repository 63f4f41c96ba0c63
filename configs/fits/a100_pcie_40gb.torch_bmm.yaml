# The stack that fits the even rows of a100_pcie_40gb.torch_bmm.csv.
version: 1
extends: a100-pcie-40gb
stack:
  extends: pytorch-bmm-128
  op_overhead: 26.85 us
  block_overhead: 0 us
  result_instructions: 2.36
calibration:
  measurements: a100_pcie_40gb.torch_bmm.csv
  rows: 100
  median_error_pct: 7.0
  low_error_pct: -8.4
  high_error_pct: 15.9
