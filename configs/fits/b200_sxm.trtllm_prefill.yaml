# The stack that fits the even rows of b200_sxm.trtllm_prefill.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  attention_overhead: 2.06 us
  score_instructions: 0
  prefill_instructions: 4482
  cache_instructions: 1.21
calibration:
  measurements: b200_sxm.trtllm_prefill.csv
  rows: 64
  median_error_pct: 9.4
  low_error_pct: -21.4
  high_error_pct: 15.9
