# TensorRT-LLM's matmuls and attention on a B200, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the B200's tables; the rest is as on Hopper.
version: 1
extends: tensorrt-llm.yaml
warm_caches: false
weight_copies: 1
fp4_passes: 1
scale_instructions: 0       # the matrix units apply the scales
deepest_step: 128 B
launch_overhead: 1.76 us    # fitted
block_overhead: 1.21 us     # fitted
quantised_overhead: 0 us    # fitted
integer_overhead: 0 us
fragment_instructions: 0
min_widening_rows: 0
attention_overhead: 2.06 us # fitted
result_instructions: 4.38   # fitted
score_instructions: 0       # fitted
cache_instructions: 1.21    # fitted
dot_instructions: 5.38      # fitted
prefill_instructions: 4482  # fitted
decode_instructions: 1419   # fitted
fp8_overhead: 2.23 us       # fitted
rest: 207 us                # fitted
prefill_resident: 2         # its kernel alternates between two tiles of queries
fp4_row_step: 185           # fitted
nccl_overhead: 5.858 us     # fitted
vllm_overhead: 0.01606 us   # fitted
trtllm_overhead: 1.551 us   # fitted
drain_latency: 3.459 us     # fitted
ll128_latency: 5 us         # fitted
fence_latency: 9.622 us     # fitted
