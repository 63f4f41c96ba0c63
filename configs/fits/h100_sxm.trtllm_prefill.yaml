# The stack that fits the even rows of h100_sxm.trtllm_prefill.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 7.01 us
  score_instructions: 0
  prefill_instructions: 2443
  cache_instructions: 2.43
calibration:
  measurements: h100_sxm.trtllm_prefill.csv
  rows: 64
  median_error_pct: 9.6
  low_error_pct: -18.2
  high_error_pct: 13.7
