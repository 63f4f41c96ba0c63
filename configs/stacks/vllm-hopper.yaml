version: 1
extends: vllm-ampere.yaml
packs_heads: true
splits_keys: per_batch
most_key_splits: 32
prefill_tiles: 128x128
decode_tiles: 128x128
