# The stack that fits the even rows of mi300x.aiter_bmm.csv.
version: 1
extends: mi300x
stack:
  extends: aiter
  launch_overhead: 2.4 us
  result_instructions: 14.92
calibration:
  measurements: mi300x.aiter_bmm.csv
  rows: 13
  median_error_pct: 22.9
  low_error_pct: -27.0
  high_error_pct: -15.0
