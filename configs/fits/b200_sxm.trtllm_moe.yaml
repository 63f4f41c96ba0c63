# The stack that fits the even rows of b200_sxm.trtllm_moe.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  op_overhead: 9.45 us
  block_overhead: 1.64 us
  result_instructions: 47.82
  operand_activity: 0.44
calibration:
  measurements: b200_sxm.trtllm_moe.csv
  rows: 64
  median_error_pct: 14.0
  low_error_pct: -23.3
  high_error_pct: 51.5
