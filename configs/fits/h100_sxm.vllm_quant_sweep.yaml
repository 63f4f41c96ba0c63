# The stack that fits the even rows of h100_sxm.vllm_quant_sweep.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  launch_overhead: 1.42 us
  block_overhead: 0 us
  result_instructions: 5.92
  fp8_row_step: 511
  operand_activity: 0.57
