# A whole model as an engine of TensorRT-LLM 0.8, which decodes groups of fewer than eight heads one
# head at a time.
version: 1
extends: serving-hopper.yaml
fewest_packed_heads: 8
engine: none
step_overhead: 2358 us      # fitted to whole models
