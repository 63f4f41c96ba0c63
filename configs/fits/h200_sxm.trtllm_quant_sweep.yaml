# The stack that fits the even rows of h200_sxm.trtllm_quant_sweep.csv.
version: 1
extends: h200
stack:
  extends: serving-hopper
  launch_overhead: 0.5 us
  block_overhead: 0.94 us
  result_instructions: 22.06
  quantised_overhead: 4.5 us
  unpack_instructions: 3.62
  fp8_overhead: 2.73 us
  operand_activity: 0.36
calibration:
  measurements: h200_sxm.trtllm_quant_sweep.csv
  rows: 200
  median_error_pct: 10.7
  low_error_pct: -30.6
  high_error_pct: 27.3
