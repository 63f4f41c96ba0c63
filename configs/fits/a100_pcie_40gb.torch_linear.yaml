# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-40gb"
stack:
  extends: "pytorch-linear"
  launch_overhead: 0.5 us
  op_overhead: 50.31 us
  result_instructions: 0
clock: 1169 MHz
components:
  lanes:
    command_overhead: 270 cycles
  noc:
    latency: 80 cycles
calibration:
  measurements: "a100_pcie_40gb.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 8.47
  low_error_pct: -19.80
  high_error_pct: 12.62
