# The stack that fits the even rows of h100_sxm.vllm_quant_sweep.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  launch_overhead: 1.25 us
  block_overhead: 0 us
  result_instructions: 4.52
  fp8_row_step: 475
  operand_activity: 0.45
calibration:
  measurements: h100_sxm.vllm_quant_sweep.csv
  rows: 64
  median_error_pct: 6.3
  low_error_pct: -11.2
  high_error_pct: 12.3
