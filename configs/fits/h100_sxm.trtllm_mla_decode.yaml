# The stack that fits the even rows of h100_sxm.trtllm_mla_decode.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 4.89 us
  score_instructions: 0
  decode_instructions: 5849
  cache_instructions: 0.39
calibration:
  measurements: h100_sxm.trtllm_mla_decode.csv
  rows: 64
  median_error_pct: 6.5
  low_error_pct: -24.3
  high_error_pct: 19.5
