# Fitted by xsim calibrate.
version: 1
extends: "t4"
stack:
  extends: "cublas-queue"
  launch_overhead: 3.253 us
  op_overhead: 1.499 us
  block_overhead: 0.922 us
  result_instructions: 0
clock: 957.4 MHz
components:
  tensor:
    command_overhead: 0 cycles
  lanes:
    command_overhead: 592 cycles
    issue_share: 0
  noc:
    latency: 80 cycles
  dram:
    tRFC: 151.5 ns
calibration:
  measurements: "t4.deepbench_train.csv"
  rows: 77
  held_out: true
  median_error_pct: 7.12
  low_error_pct: -17.71
  high_error_pct: 11.53
