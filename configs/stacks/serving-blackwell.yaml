# TensorRT-LLM's matmuls and attention on a B200, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the B200's tables; the rest is as on Hopper.
version: 1
extends: tensorrt-llm.yaml
warm_caches: false
weight_copies: 1
fp4_passes: 1
launch_overhead: 1.2 us     # fitted
block_overhead: 0.5 us      # fitted
quantised_overhead: 3.5 us  # fitted
attention_overhead: 3 us    # fitted
result_instructions: 2      # fitted
score_instructions: 2       # fitted
cache_instructions: 4.3     # fitted
nccl_overhead: 3.593 us     # fitted
vllm_overhead: 0 us         # fitted
trtllm_overhead: 0.6457 us  # fitted
drain_latency: 13.39 us     # fitted
ll128_latency: 2.943 us     # fitted
fence_latency: 7.665 us     # fitted
