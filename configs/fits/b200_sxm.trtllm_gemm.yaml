# The stack that fits the even rows of b200_sxm.trtllm_gemm.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  launch_overhead: 1.76 us
  block_overhead: 1.21 us
  result_instructions: 4.38
  fp8_overhead: 2.23 us
  rest: 207 us
  quantised_overhead: 0 us
  fp4_row_step: 185
calibration:
  measurements: b200_sxm.trtllm_gemm.csv
  rows: 64
  median_error_pct: 10.2
  low_error_pct: -18.6
  high_error_pct: 39.7
