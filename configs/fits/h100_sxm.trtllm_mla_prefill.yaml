# The stack that fits the even rows of h100_sxm.trtllm_mla_prefill.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 9.42 us
  score_instructions: 0.29
  prefill_instructions: 840
calibration:
  measurements: h100_sxm.trtllm_mla_prefill.csv
  rows: 64
  median_error_pct: 10.4
  low_error_pct: -24.6
  high_error_pct: 7.8
