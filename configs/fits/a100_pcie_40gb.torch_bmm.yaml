# Fitted by xsim calibrate.
version: 1
extends: "a100-pcie-40gb"
stack:
  extends: "pytorch-bmm-128"
  launch_overhead: 3.194 us
  op_overhead: 25.03 us
  result_instructions: 7.933
clock: 1300 MHz
components:
  lanes:
    command_overhead: 164 cycles
  noc:
    latency: 80 cycles
calibration:
  measurements: "a100_pcie_40gb.torch_bmm.csv"
  rows: 48
  held_out: true
  median_error_pct: 5.11
  low_error_pct: -5.46
  high_error_pct: 14.19
