# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "vllm-hopper"
  launch_overhead: 0.5 us
  op_overhead: 2.227 us
  quantised_overhead: 4.307 us
  block_overhead: 0 us
  result_instructions: 0
clock: 1980 MHz
components:
  tensor:
    command_overhead: 242 cycles
  lanes:
    command_overhead: 212 cycles
    issue_share: 0.8021
  noc:
    latency: 80 cycles
  dram:
    tREFI: 2.679 us
calibration:
  measurements: "h100_sxm.vllm_quant_sweep.csv"
  rows: 48
  held_out: true
  median_error_pct: 6.74
  low_error_pct: -14.05
  high_error_pct: 10.70
