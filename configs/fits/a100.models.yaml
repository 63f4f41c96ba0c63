# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "engine-ampere"
  step_overhead: 4231 us
calibration:
  measurements: "llm_end_to_end.csv"
  rows: 9
  held_out: true
  median_error_pct: 5.55
  low_error_pct: -6.76
  high_error_pct: 14.03
