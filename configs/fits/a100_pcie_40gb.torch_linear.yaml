# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-40gb"
stack:
  extends: "pytorch-eager"
  launch_overhead: 0.5 us
  op_overhead: 52.74 us
  result_instructions: 9.814
clock: 1137 MHz
components:
  lanes:
    command_overhead: 199 cycles
  noc:
    latency: 119 cycles
  dram:
    tREFI: 3.212 us
calibration:
  measurements: "a100_pcie_40gb.torch_linear.csv"
  rows: 48
  held_out: true
  median_error_pct: 7.99
  low_error_pct: -18.34
  high_error_pct: 11.76
