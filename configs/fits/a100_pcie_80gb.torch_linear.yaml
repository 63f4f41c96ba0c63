# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-80gb"
stack:
  extends: "pytorch-eager"
  launch_overhead: 6.571 us
  op_overhead: 37.05 us
  block_overhead: 0.09589 us
  result_instructions: 0
clock: 1258 MHz
components:
  lanes:
    command_overhead: 192 cycles
  noc:
    latency: 173 cycles
calibration:
  measurements: "a100_pcie_80gb.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 5.23
  low_error_pct: -9.40
  high_error_pct: 7.62
