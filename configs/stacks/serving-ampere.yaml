# TensorRT-LLM's matmuls and vLLM's FlashAttention-2, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the A100's tables; the rest describes those kernels.
version: 1
extends: cuda-graph.yaml
launch_overhead: 0.5 us     # fitted
block_overhead: 1.47 us     # fitted
quantised_overhead: 5.87 us # fitted
attention_overhead: 4.4 us  # fitted
result_instructions: 10.02  # fitted
score_instructions: 5.23    # fitted
prefill_instructions: 3622  # fitted
decode_instructions: 4240   # fitted
unpack_instructions: 0      # fitted
engine: vllm
tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 96x128 128x32 128x64 128x128 128x256 256x128
quantised_splits: 4
wide_outputs: true
fp8_passes: 3
appends_kv: true
packs_heads: false
splits_keys: grouped_heads
most_key_splits: 128
prefill_tiles: 64x128
decode_tiles: 64x128
attention_stages: 1
collectives: trtllm
nccl_overhead: 8.048 us     # fitted
vllm_overhead: 0.9946 us    # fitted
trtllm_overhead: 2.309 us   # fitted
drain_latency: 30 us        # fitted
ll128_latency: 2.893 us     # fitted
fence_latency: 11.26 us     # fitted
one_shot_piece: 4 KiB       # chosen with the even rows in view
