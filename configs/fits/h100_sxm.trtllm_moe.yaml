# The stack that fits the even rows of h100_sxm.trtllm_moe.csv.
version: 1
extends: h100
stack:
  extends: serving-hopper
  op_overhead: 0 us
  block_overhead: 3.43 us
  result_instructions: 14.75
  operand_activity: 0.24
  scale_instructions: 5.24
calibration:
  measurements: h100_sxm.trtllm_moe.csv
  rows: 100
  median_error_pct: 7.3
  low_error_pct: -36.6
  high_error_pct: 18.8
