# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "pytorch-eager"
  launch_overhead: 3.012 us
  op_overhead: 24.87 us
  result_instructions: 3.287
clock: 1343 MHz
components:
  tensor:
    command_overhead: 37 cycles
  lanes:
    issue_share: 0.8928
  noc:
    latency: 96 cycles
  dram:
    tREFI: 3.409 us
calibration:
  measurements: "a100_sxm.llmcompass_matmul.csv"
  rows: 10
  held_out: true
  median_error_pct: 2.33
  low_error_pct: -2.79
  high_error_pct: 3.92
