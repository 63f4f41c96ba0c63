# The stack that fits the even rows of h100_sxm.trtllm_gemm.csv.
version: 1
extends: h100
stack:
  extends: serving-hopper
  launch_overhead: 0.5 us
  block_overhead: 0.73 us
  result_instructions: 9.46
  fp8_overhead: 3.55 us
  rest: 365 us
calibration:
  measurements: h100_sxm.trtllm_gemm.csv
  rows: 64
  median_error_pct: 7.0
  low_error_pct: -13.7
  high_error_pct: 20.1
