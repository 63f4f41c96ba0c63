# TensorRT-LLM's matmuls and vLLM's FlashAttention-3, from a CUDA graph, on cold caches.
# "fitted" is to the even rows of the H100's tables; the rest describes those kernels.
version: 1
extends: serving-ampere.yaml
quantised_overhead: 0 us    # fitted, as are the next two
attention_overhead: 4 us
score_instructions: 0
packs_heads: true
splits_keys: per_batch
most_key_splits: 32
prefill_tiles: 128x128
decode_tiles: 128x128
attention_stages: 2
