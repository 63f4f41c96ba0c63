# The stack that fits the even rows of a100_sxm.vllm_decode.csv.
version: 1
extends: a100
stack:
  extends: vllm-ampere
  attention_overhead: 2.49 us
  score_instructions: 10.82
  decode_instructions: 4240
