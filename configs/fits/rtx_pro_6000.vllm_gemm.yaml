# The stack that fits the even rows of rtx_pro_6000.vllm_gemm.csv.
version: 1
extends: rtx-pro-6000
stack:
  extends: vllm-rtx
  launch_overhead: 0.7 us
  block_overhead: 0.17 us
  result_instructions: 24
  quantised_overhead: 2.2 us
  fp8_row_step: 400
  fp4_row_step: 64
calibration:
  measurements: rtx_pro_6000.vllm_gemm.csv
  rows: 100
  median_error_pct: 11.3
  low_error_pct: -35.1
  high_error_pct: 30.2
