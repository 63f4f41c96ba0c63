# The stack that fits the even rows of b200_sxm.trtllm_quant_sweep.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  launch_overhead: 2.93 us
  block_overhead: 0 us
  result_instructions: 0
  fp8_overhead: 2.29 us
  rest: 800 us
  quantised_overhead: 0 us
  fp4_row_step: 356
calibration:
  measurements: b200_sxm.trtllm_quant_sweep.csv
  rows: 64
  median_error_pct: 8.9
  low_error_pct: -16.9
  high_error_pct: 13.4
