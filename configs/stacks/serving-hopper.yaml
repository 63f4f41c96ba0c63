# TensorRT-LLM's matmuls and vLLM's FlashAttention-3, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the H100's tables; the rest describes those kernels.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.5 us     # fitted
block_overhead: 1.06 us     # fitted
quantised_overhead: 7.52 us # fitted
attention_overhead: 8.05 us # fitted
result_instructions: 6.33   # fitted
score_instructions: 1.83    # fitted
cache_instructions: 6.08    # fitted
prefill_instructions: 2409  # fitted
decode_instructions: 5166   # fitted
unpack_instructions: 4.16   # fitted
scale_instructions: 5.31    # fitted
fp8_overhead: 2.49 us       # fitted
rest: 150 us                # fitted
tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 96x128 96x256 128x32 128x64 128x128 128x256
  160x128 160x256 192x128 256x128
packs_heads: true
splits_keys: per_batch
most_key_splits: 16
prefill_tiles: 128x128
decode_tiles: 64x128
attention_stages: 2
prefill_resident: 1
nccl_overhead: 3.593 us     # fitted
vllm_overhead: 0 us         # fitted
trtllm_overhead: 0.6457 us  # fitted
drain_latency: 13.39 us     # fitted
ll128_latency: 2.943 us     # fitted
fence_latency: 7.665 us     # fitted
one_shot_piece: 2 KiB       # estimate
