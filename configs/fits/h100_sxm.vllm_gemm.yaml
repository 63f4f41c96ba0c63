# The stack that fits the even rows of h100_sxm.vllm_gemm.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  launch_overhead: 0.5 us
  block_overhead: 1.39 us
  result_instructions: 0
  fp8_row_step: 378
  operand_activity: 0.79
calibration:
  measurements: h100_sxm.vllm_gemm.csv
  rows: 64
  median_error_pct: 8.3
  low_error_pct: -30.8
  high_error_pct: 20.3
