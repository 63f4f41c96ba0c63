# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "engine-ampere"
  step_overhead: 3554 us
calibration:
  measurements: "llm_end_to_end.csv"
  rows: 9
  held_out: true
  median_error_pct: 4.97
  low_error_pct: -5.89
  high_error_pct: 18.22
