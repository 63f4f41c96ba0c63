# The stack that fits the even rows of a100_sxm.llmcompass_matmul.csv.
version: 1
extends: a100
stack:
  extends: pytorch-eager
  op_overhead: 23.63 us
  block_overhead: 0.8 us
  result_instructions: 0
calibration:
  measurements: a100_sxm.llmcompass_matmul.csv
  rows: 10
  median_error_pct: 2.5
  low_error_pct: -4.1
  high_error_pct: 5.7
