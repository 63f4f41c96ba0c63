# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "serving-hopper"
  launch_overhead: 0.5 us
  op_overhead: 2.597 us
  quantised_overhead: 6.308 us
  block_overhead: 0.6971 us
  result_instructions: 3.49
clock: 1980 MHz
components:
  tensor:
    command_overhead: 234 cycles
  lanes:
    command_overhead: 36 cycles
    issue_share: 0.5757
  noc:
    latency: 80 cycles
  dram:
    tREFI: 2.942 us
calibration:
  measurements: "h100_sxm.trtllm_quant_sweep.csv"
  rows: 48
  held_out: true
  median_error_pct: 4.67
  low_error_pct: -9.73
  high_error_pct: 6.95
