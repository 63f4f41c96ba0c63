# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "serving-ampere"
  launch_overhead: 0.7087 us
  quantised_overhead: 6.45 us
  block_overhead: 1.257 us
  result_instructions: 9.247
clock: 1379 MHz
components:
  tensor:
    command_overhead: 178 cycles
  lanes:
    command_overhead: 0 cycles
    issue_share: 0.6925
  noc:
    latency: 180 cycles
  dram:
    tREFI: 2.63 us
calibration:
  measurements: "a100_sxm.trtllm_gemm.csv"
  rows: 48
  held_out: true
  median_error_pct: 8.20
  low_error_pct: -20.20
  high_error_pct: 11.50
