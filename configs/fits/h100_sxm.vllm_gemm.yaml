# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "vllm-hopper"
  launch_overhead: 0.8583 us
  quantised_overhead: 0.02937 us
  block_overhead: 0.7506 us
  result_instructions: 4.902
clock: 1904 MHz
components:
  tensor:
    command_overhead: 207 cycles
  lanes:
    command_overhead: 800 cycles
    issue_share: 0.3159
  noc:
    latency: 303 cycles
  dram:
    tREFI: 3.9 us
calibration:
  measurements: "h100_sxm.vllm_gemm.csv"
  rows: 48
  held_out: true
  median_error_pct: 12.19
  low_error_pct: -46.38
  high_error_pct: 14.12
