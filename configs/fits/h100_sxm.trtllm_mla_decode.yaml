# The stack that fits the even rows of h100_sxm.trtllm_mla_decode.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 5.66 us
  score_instructions: 0
  decode_instructions: 4949
  cache_instructions: 0.44
