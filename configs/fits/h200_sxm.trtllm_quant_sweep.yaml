# The stack that fits the even rows of h200_sxm.trtllm_quant_sweep.csv.
version: 1
extends: h200
stack:
  extends: serving-hopper
  launch_overhead: 0.5 us
  block_overhead: 0.88 us
  result_instructions: 17.59
  quantised_overhead: 7.52 us
  unpack_instructions: 4.16
  fp8_overhead: 0 us
  operand_activity: 0.48
