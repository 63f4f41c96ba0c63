# The stack that fits the even rows of b200_sxm.trtllm_prefill.csv.
version: 1
extends: b200
stack:
  extends: serving-blackwell
  attention_overhead: 2.58 us
  score_instructions: 0.5
  prefill_instructions: 4500
  cache_instructions: 1.1
