# The stack that fits the even rows of b200_sxm.trtllm_gemm.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  launch_overhead: 1.81 us
  block_overhead: 1.2 us
  result_instructions: 2.31
  fp8_overhead: 1.74 us
  rest: 231 us
  quantised_overhead: 0 us
  fp4_row_step: 137
