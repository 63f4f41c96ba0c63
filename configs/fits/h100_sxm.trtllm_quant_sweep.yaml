# The stack that fits the even rows of h100_sxm.trtllm_quant_sweep.csv.
version: 1
extends: h100
stack:
  extends: serving-hopper
  launch_overhead: 2.18 us
  block_overhead: 0 us
  result_instructions: 15.24
  fp8_overhead: 0 us
