version: 1
extends: cuda-graph.yaml
warm_caches: true
weight_copies: 6
wide_outputs: true
fp8_passes: 1
appends_kv: true
attention_overhead: 3 us
packs_heads: false
splits_keys: grouped_heads
most_key_splits: 128
prefill_tiles: 64x128
decode_tiles: 64x128
