version: 1
extends: cuda-graph.yaml
warm_caches: true
weight_copies: 5
wide_outputs: true
fp8_passes: 3
appends_kv: true
rotates_queries: true
packs_heads: false
most_packed_heads: 32
prefill_tiles: 128x128 128x64 64x64
decode_tiles: 16x128 16x64 32x64
