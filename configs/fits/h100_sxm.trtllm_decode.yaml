# The stack that fits the even rows of h100_sxm.trtllm_decode.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 5.2 us
  score_instructions: 0
  decode_instructions: 2798
  cache_instructions: 4.12
  dot_instructions: 2.23
calibration:
  measurements: h100_sxm.trtllm_decode.csv
  rows: 64
  median_error_pct: 18.7
  low_error_pct: -32.8
  high_error_pct: 45.9
