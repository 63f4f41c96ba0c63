# The stack that fits the even rows of a100_sxm.trtllm_quant_sweep.csv.
version: 1
extends: a100
stack:
  extends: serving-ampere
  launch_overhead: 4.27 us
  block_overhead: 1.03 us
  result_instructions: 4
  quantised_overhead: 5.65 us
  unpack_instructions: 0
calibration:
  measurements: a100_sxm.trtllm_quant_sweep.csv
  rows: 100
  median_error_pct: 7.3
  low_error_pct: -19.6
  high_error_pct: 6.0
