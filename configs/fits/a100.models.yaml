# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  step_overhead: 3274 us
calibration:
  measurements: "llm_end_to_end.csv"
  rows: 6
  held_out: true
  median_error_pct: 8.66
  low_error_pct: -8.58
  high_error_pct: 17.30
