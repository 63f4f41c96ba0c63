# The stack that fits the even rows of h100_sxm.trtllm_mla_prefill.csv.
version: 1
extends: h100
stack:
  extends: tensorrt-llm
  attention_overhead: 9.42 us
  score_instructions: 0.29
  prefill_instructions: 840
