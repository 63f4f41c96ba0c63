# The stack that fits the even rows of a100_sxm.vllm_decode.csv.
version: 1
extends: a100
stack:
  extends: vllm-ampere
  attention_overhead: 2.49 us
  score_instructions: 10.82
  decode_instructions: 4240
calibration:
  measurements: a100_sxm.vllm_decode.csv
  rows: 100
  median_error_pct: 9.7
  low_error_pct: -19.9
  high_error_pct: 17.2
