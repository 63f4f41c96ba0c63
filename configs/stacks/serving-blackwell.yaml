# TensorRT-LLM's matmuls and attention on a B200, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the B200's tables; the rest is as on Hopper.
version: 1
extends: tensorrt-llm.yaml
warm_caches: false
weight_copies: 1
fp4_passes: 1
launch_overhead: 1.746 us   # fitted
block_overhead: 1.01 us     # fitted
quantised_overhead: 2.844 us # fitted
attention_overhead: 4.613 us # fitted
result_instructions: 0      # fitted
score_instructions: 0       # fitted
cache_instructions: 2.729   # fitted
nccl_overhead: 5.803 us     # fitted
vllm_overhead: 0.1588 us    # fitted
trtllm_overhead: 1.501 us   # fitted
drain_latency: 4.425 us     # fitted
ll128_latency: 4.102 us     # fitted
fence_latency: 9.182 us     # fitted
