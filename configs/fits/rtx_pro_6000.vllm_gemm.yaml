# The stack that fits the even rows of rtx_pro_6000.vllm_gemm.csv.
version: 1
extends: rtx-pro-6000
stack:
  extends: vllm-rtx
  launch_overhead: 1.01 us
  block_overhead: 0.1 us
  result_instructions: 20.67
  quantised_overhead: 2.74 us
  fp8_row_step: 656
  fp4_row_step: 71
