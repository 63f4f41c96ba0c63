# Fitted by xsim calibrate.
version: 1
extends: "xeon-phi-7250"
stack:
  extends: "mkl"
  fork_join: 21.44 us
clock: 1400 MHz
components:
  core:
    command_overhead: 73 cycles
  mesh:
    latency: 20 ns
calibration:
  measurements: "xeon_phi_7250.deepbench_train.csv"
  rows: 38
  held_out: true
  median_error_pct: 7.04
  low_error_pct: -11.90
  high_error_pct: 18.57
