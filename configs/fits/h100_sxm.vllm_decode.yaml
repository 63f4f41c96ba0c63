# The stack that fits the even rows of h100_sxm.vllm_decode.csv.
version: 1
extends: h100
stack:
  extends: vllm-hopper
  attention_overhead: 3.16 us
  score_instructions: 1.34
  decode_instructions: 5166
  cache_instructions: 6.21
