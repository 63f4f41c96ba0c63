# The stack that fits the even rows of a100_sxm.vllm_decode.csv.
version: 1
extends: a100
stack:
  extends: vllm-ampere
  attention_overhead: 3.45 us
  score_instructions: 10.35
  decode_instructions: 3609
