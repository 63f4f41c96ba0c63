# TensorRT-LLM's matmuls and vLLM's FlashAttention-3, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the H100's tables; the rest describes those kernels.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.9 us     # fitted, as are the next six
block_overhead: 1.3 us
quantised_overhead: 3.5 us
attention_overhead: 4.8 us
result_instructions: 2
score_instructions: 2
cache_instructions: 4.3
packs_heads: true
splits_keys: per_batch
most_key_splits: 16
prefill_tiles: 128x128
decode_tiles: 64x128
attention_stages: 2
