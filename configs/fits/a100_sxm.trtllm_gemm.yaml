# The stack that fits the even rows of a100_sxm.trtllm_gemm.csv.
version: 1
extends: a100
stack:
  extends: serving-ampere
  launch_overhead: 0.5 us
  block_overhead: 1.47 us
  result_instructions: 10.02
  quantised_overhead: 5.87 us
  unpack_instructions: 0
calibration:
  measurements: a100_sxm.trtllm_gemm.csv
  rows: 100
  median_error_pct: 7.3
  low_error_pct: -32.1
  high_error_pct: 6.5
