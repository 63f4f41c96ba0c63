# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-80gb"
stack:
  extends: "pytorch-bmm"
  launch_overhead: 0.5 us
  op_overhead: 33.56 us
  block_overhead: 0.1506 us
  result_instructions: 0
clock: 1410 MHz
components:
  lanes:
    command_overhead: 800 cycles
  noc:
    latency: 80 cycles
  dram:
    tREFI: 2.186 us
calibration:
  measurements: "a100_pcie_80gb.torch_bmm.csv"
  rows: 48
  held_out: true
  median_error_pct: 5.49
  low_error_pct: -40.93
  high_error_pct: 7.81
