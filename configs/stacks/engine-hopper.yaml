# A whole model as an engine of TensorRT-LLM 0.8, which decodes groups of fewer than eight heads one
# head at a time.
version: 1
extends: serving-hopper.yaml
fewest_packed_heads: 8
decode_instructions: 0      # its blocks are plain ones, unlike those of FlashAttention-3
engine: none
step_overhead: 2754 us      # fitted to whole models
