# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "engine-hopper"
  step_overhead: 2754 us
calibration:
  measurements: "llm_end_to_end.csv"
  rows: 9
  held_out: true
  median_error_pct: 17.60
  low_error_pct: -20.99
  high_error_pct: 26.25
