# The stack that fits the even rows of a100_sxm.trtllm_quant_sweep.csv.
version: 1
extends: a100
stack:
  extends: serving-ampere
  launch_overhead: 3.82 us
  block_overhead: 1 us
  result_instructions: 2.03
  quantised_overhead: 6.05 us
  unpack_instructions: 0.32
