# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "serving-ampere"
  launch_overhead: 3.79 us
  op_overhead: 0.153 us
  quantised_overhead: 5.85 us
  block_overhead: 1.042 us
  result_instructions: 8.006
clock: 1410 MHz
components:
  tensor:
    command_overhead: 120 cycles
  lanes:
    command_overhead: 237 cycles
    issue_share: 0.7394
  noc:
    latency: 113 cycles
  dram:
    tREFI: 1.997 us
calibration:
  measurements: "a100_sxm.trtllm_quant_sweep.csv"
  rows: 48
  held_out: true
  median_error_pct: 6.44
  low_error_pct: -17.06
  high_error_pct: 7.69
