# The stack that fits the even rows of h100_sxm.trtllm_quant_sweep.csv.
version: 1
extends: h100
stack:
  extends: serving-hopper
  launch_overhead: 1.46 us
  block_overhead: 0 us
  result_instructions: 17.31
  fp8_overhead: 3.55 us
  rest: 150 us
calibration:
  measurements: h100_sxm.trtllm_quant_sweep.csv
  rows: 64
  median_error_pct: 5.2
  low_error_pct: -9.7
  high_error_pct: 9.3
