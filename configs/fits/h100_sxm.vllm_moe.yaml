# The stack that fits the even rows of h100_sxm.vllm_moe.csv.
version: 1
extends: h100
stack:
  extends: serving-hopper
  op_overhead: 28.12 us
  block_overhead: 0 us
  result_instructions: 46.57
  operand_activity: 1
  scale_instructions: 6.8
calibration:
  measurements: h100_sxm.vllm_moe.csv
  rows: 64
  median_error_pct: 10.5
  low_error_pct: -28.7
  high_error_pct: 15.5
