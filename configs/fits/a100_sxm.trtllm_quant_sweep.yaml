# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "serving-ampere"
  launch_overhead: 1.056 us
  op_overhead: 3.545 us
  quantised_overhead: 5.64 us
  block_overhead: 1.139 us
  result_instructions: 3.669
clock: 1410 MHz
components:
  tensor:
    command_overhead: 168 cycles
  lanes:
    command_overhead: 196 cycles
    issue_share: 1
  noc:
    latency: 186 cycles
  dram:
    tREFI: 2.425 us
calibration:
  measurements: "a100_sxm.trtllm_quant_sweep.csv"
  rows: 48
  held_out: true
  median_error_pct: 7.99
  low_error_pct: -16.51
  high_error_pct: 6.15
