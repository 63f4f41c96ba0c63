# TensorRT-LLM's own matmul and attention kernels, in a timing loop.
version: 1
extends: serving-hopper.yaml
warm_caches: true
weight_copies: 5
attention_overhead: 7.01 us # fitted
score_instructions: 0       # fitted
cache_instructions: 2.43    # fitted
dot_instructions: 2.23      # fitted
prefill_instructions: 2443  # fitted
decode_instructions: 2798   # fitted
rotates_queries: true
packs_heads: false
interleaves_heads: false
most_packed_heads: 32
splits_keys: always
most_key_splits: 64
prefill_tiles: 128x128 128x64
decode_tiles: 32x128 32x64
