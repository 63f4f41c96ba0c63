# Fitted by xsim calibrate.
version: 1
extends: "h100"
stack:
  extends: "vllm-hopper"
  launch_overhead: 0.5 us
  op_overhead: 0.2957 us
  block_overhead: 1.19 us
  result_instructions: 0
clock: 1980 MHz
components:
  tensor:
    command_overhead: 205 cycles
  lanes:
    command_overhead: 800 cycles
    issue_share: 0.2112
  noc:
    latency: 82 cycles
  dram:
    tREFI: 2.658 us
calibration:
  measurements: "h100_sxm.vllm_gemm.csv"
  rows: 200
  held_out: true
  median_error_pct: 9.27
  low_error_pct: -37.77
  high_error_pct: 14.60
