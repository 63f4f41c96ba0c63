# The stack that fits the even rows of b200_sxm.trtllm_moe.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  op_overhead: 8.77 us
  block_overhead: 1.79 us
  result_instructions: 43.2
  operand_activity: 0.56
