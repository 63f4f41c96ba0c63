# The stack that fits the even rows of b200_sxm.trtllm_decode.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  attention_overhead: 1.41 us
  score_instructions: 0
  decode_instructions: 1419
  cache_instructions: 0
  dot_instructions: 5.38
calibration:
  measurements: b200_sxm.trtllm_decode.csv
  rows: 64
  median_error_pct: 6.2
  low_error_pct: -14.2
  high_error_pct: 10.3
