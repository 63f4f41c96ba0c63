# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  step_overhead: 2366 us
calibration:
  measurements: "llm_end_to_end.csv"
  rows: 6
  held_out: true
  median_error_pct: 12.51
  low_error_pct: -24.72
  high_error_pct: 12.51
