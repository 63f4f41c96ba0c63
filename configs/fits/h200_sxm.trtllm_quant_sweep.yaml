# The stack that fits the even rows of h200_sxm.trtllm_quant_sweep.csv.
version: 1
extends: h200
stack:
  extends: serving-hopper
  launch_overhead: 1.93 us
  block_overhead: 0.67 us
  result_instructions: 0
  quantised_overhead: 3.68 us
  unpack_instructions: 2.55
  integer_overhead: 3.59 us
  fragment_instructions: 0.67
  fp8_overhead: 0 us
  operand_activity: 0.36
calibration:
  measurements: h200_sxm.trtllm_quant_sweep.csv
  rows: 200
  median_error_pct: 9.3
  low_error_pct: -22.9
  high_error_pct: 17.2
