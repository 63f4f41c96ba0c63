# Fitted by xsim calibrate.
version: 1
extends: "a100"
stack:
  extends: "vllm-ampere"
  launch_overhead: 0.5 us
  attention_overhead: 0 us
  block_overhead: 2.911 us
  score_instructions: 9.507
clock: 1301 MHz
components:
  tensor:
    command_overhead: 0 cycles
  lanes:
    issue_share: 0.9254
  noc:
    latency: 382 cycles
  dram:
    tREFI: 1.95 us
calibration:
  measurements: "a100_sxm.vllm_decode.csv"
  rows: 48
  held_out: true
  median_error_pct: 4.73
  low_error_pct: -17.16
  high_error_pct: 9.73
