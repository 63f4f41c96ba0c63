# TensorRT-LLM's matmuls and vLLM's FlashAttention-3, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the H100's tables; the rest describes those kernels.
version: 1
extends: serving-ampere.yaml
quantised_overhead: 4 us    # fitted, as are the next five
block_overhead: 100 ns
result_instructions: 0
cache_instructions: 5
attention_overhead: 4 us
score_instructions: 0
packs_heads: true
splits_keys: per_batch
most_key_splits: 16
prefill_tiles: 128x128
decode_tiles: 64x128
attention_stages: 2
