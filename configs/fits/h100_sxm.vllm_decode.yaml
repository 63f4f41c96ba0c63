# The stack that fits the even rows of h100_sxm.vllm_decode.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  attention_overhead: 3.11 us
  score_instructions: 1.44
  decode_instructions: 5213
  cache_instructions: 6.17
calibration:
  measurements: h100_sxm.vllm_decode.csv
  rows: 64
  median_error_pct: 8.6
  low_error_pct: -18.2
  high_error_pct: 1.0
