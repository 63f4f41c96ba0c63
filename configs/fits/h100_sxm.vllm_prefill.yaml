# The stack that fits the even rows of h100_sxm.vllm_prefill.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  attention_overhead: 8 us
  score_instructions: 1.68
  prefill_instructions: 2436
  cache_instructions: 6.23
calibration:
  measurements: h100_sxm.vllm_prefill.csv
  rows: 64
  median_error_pct: 10.0
  low_error_pct: -35.9
  high_error_pct: 13.3
