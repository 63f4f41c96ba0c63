# Fitted by xsim calibrate.
version: 1
extends: "xeon-phi-7250"
stack:
  extends: "mkl"
  fork_join: 20.81 us
clock: 1400 MHz
components:
  mesh:
    latency: 42.47 ns
calibration:
  measurements: "xeon_phi_7250.deepbench_train.csv"
  rows: 38
  held_out: true
  median_error_pct: 9.60
  low_error_pct: -20.52
  high_error_pct: 24.83
