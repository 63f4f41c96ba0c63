# The stack that fits the even rows of a100_sxm.trtllm_gemm.csv.
version: 1
extends: a100
stack:
  extends: serving-ampere
  launch_overhead: 0.72 us
  block_overhead: 1.49 us
  result_instructions: 9.79
  quantised_overhead: 5.88 us
  unpack_instructions: 0.04
