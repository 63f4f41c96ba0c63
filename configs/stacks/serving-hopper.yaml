# TensorRT-LLM's matmuls and vLLM's FlashAttention-3, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the H100's tables; the rest describes those kernels.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.5 us     # fitted
block_overhead: 0.73 us     # fitted
quantised_overhead: 3.68 us # fitted
integer_overhead: 3.59 us   # fitted
attention_overhead: 8 us    # fitted
result_instructions: 9.46   # fitted
score_instructions: 1.68    # fitted
cache_instructions: 6.23    # fitted
prefill_instructions: 2436  # fitted
decode_instructions: 5213   # fitted
unpack_instructions: 2.55   # fitted
scale_instructions: 5.24    # fitted
fragment_instructions: 0.67 # fitted
fp8_overhead: 3.55 us       # fitted
rest: 365 us                # fitted
tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 96x128 96x256 128x32 128x64 128x128 128x256
  160x128 160x256 192x128 256x128
gemv_rows: 4
min_widening_rows: 64       # the rows of one wgmma instruction
packs_heads: true
splits_keys: per_batch
most_key_splits: 16
prefill_tiles: 128x128
decode_tiles: 64x128
attention_stages: 2
prefill_resident: 1
nccl_overhead: 3.951 us     # fitted
vllm_overhead: 0.5186 us    # fitted
trtllm_overhead: 1.047 us   # fitted
drain_latency: 13.84 us     # fitted
ll128_latency: 2.925 us     # fitted
fence_latency: 7.959 us     # fitted
one_shot_piece: 2 KiB       # estimate
