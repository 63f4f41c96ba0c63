# The stack that fits the even rows of b200_sxm.trtllm_moe.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  op_overhead: 6.32 us
  block_overhead: 2.35 us
  result_instructions: 33.6
  operand_activity: 0.72
