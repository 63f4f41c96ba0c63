# The stack that fits the even rows of a100_sxm.vllm_prefill.csv.
version: 1
extends: a100
stack:
  extends: vllm-ampere
  attention_overhead: 5.76 us
  score_instructions: 5.42
  prefill_instructions: 3211
