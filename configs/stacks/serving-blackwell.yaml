# TensorRT-LLM's matmuls and attention on a B200, from a CUDA graph.
# "fitted" is to the even rows of the B200's tables; the rest is as on Hopper.
version: 1
extends: serving-hopper.yaml
launch_overhead: 0.9 us     # fitted
block_overhead: 1.3 us      # fitted
quantised_overhead: 3.5 us  # fitted
result_instructions: 2      # fitted
fp4_passes: 1
