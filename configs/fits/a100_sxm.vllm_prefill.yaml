# The stack that fits the even rows of a100_sxm.vllm_prefill.csv.
version: 1
extends: a100
stack:
  extends: vllm-ampere
  attention_overhead: 4.4 us
  score_instructions: 5.23
  prefill_instructions: 3622
calibration:
  measurements: a100_sxm.vllm_prefill.csv
  rows: 100
  median_error_pct: 8.2
  low_error_pct: -19.5
  high_error_pct: 37.7
