# TensorRT-LLM's own matmul and attention kernels, in a timing loop.
version: 1
extends: serving-hopper.yaml
warm_caches: true
weight_copies: 5
attention_overhead: 1 us    # estimate
rotates_queries: true
packs_heads: false
most_packed_heads: 32
splits_keys: always
most_key_splits: 64
prefill_tiles: 128x128 128x64
decode_tiles: 32x128 32x64
