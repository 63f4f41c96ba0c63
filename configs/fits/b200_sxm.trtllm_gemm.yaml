# The stack that fits the even rows of b200_sxm.trtllm_gemm.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  launch_overhead: 1.78 us
  block_overhead: 1.11 us
  result_instructions: 1.24
  fp8_overhead: 2.87 us
  quantised_overhead: 0 us
  fp4_row_step: 158
