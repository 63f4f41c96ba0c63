# Fitted by xsim calibrate.
version: 1
extends: "t4"
stack:
  extends: "cublas-queue"
  launch_overhead: 2.972 us
  op_overhead: 1.971 us
  result_instructions: 0
clock: 939.2 MHz
components:
  tensor:
    command_overhead: 0 cycles
  lanes:
    command_overhead: 642 cycles
    issue_share: 0.8377
  noc:
    latency: 245 cycles
  dram:
    tRFC: 120 ns
calibration:
  measurements: "t4.deepbench_train.csv"
  rows: 48
  held_out: true
  median_error_pct: 5.65
  low_error_pct: -15.92
  high_error_pct: 12.34
