# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-80gb"
stack:
  extends: "pytorch-linear"
  launch_overhead: 5.467 us
  op_overhead: 29.67 us
  block_overhead: 0.3652 us
  result_instructions: 0
clock: 1266 MHz
components:
  lanes:
    command_overhead: 190 cycles
  noc:
    latency: 196 cycles
  dram:
    tREFI: 3.599 us
calibration:
  measurements: "a100_pcie_80gb.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 6.01
  low_error_pct: -9.92
  high_error_pct: 8.94
