# The stack that fits the even rows of h100_sxm.trtllm_prefill.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 7.01 us
  score_instructions: 0
  prefill_instructions: 2443
  cache_instructions: 2.43
