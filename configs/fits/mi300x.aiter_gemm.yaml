# The stack that fits the even rows of mi300x.aiter_gemm.csv.
version: 1
extends: mi300x
stack:
  extends: aiter
  launch_overhead: 2.4 us
  block_overhead: 0.69 us
  result_instructions: 14.92
  scale_instructions: 8.47
calibration:
  measurements: mi300x.aiter_gemm.csv
  rows: 24
  median_error_pct: 5.6
  low_error_pct: -34.3
  high_error_pct: -1.0
