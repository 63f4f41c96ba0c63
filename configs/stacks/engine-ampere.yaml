# A whole model as an engine of TensorRT-LLM 0.8, which decodes groups of fewer than eight heads one
# head at a time.
version: 1
extends: serving-ampere.yaml
fewest_packed_heads: 8
engine: none
step_overhead: 4231 us      # fitted to whole models
