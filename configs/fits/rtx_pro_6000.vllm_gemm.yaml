# The stack that fits the even rows of rtx_pro_6000.vllm_gemm.csv.
version: 1
extends: rtx-pro-6000
stack:
  extends: vllm-rtx
  launch_overhead: 0.5 us
  block_overhead: 0.27 us
  result_instructions: 37.87
  quantised_overhead: 1.75 us
  fp8_row_step: 585
  fp4_row_step: 66
calibration:
  measurements: rtx_pro_6000.vllm_gemm.csv
  rows: 64
  median_error_pct: 16.6
  low_error_pct: -23.0
  high_error_pct: 63.0
