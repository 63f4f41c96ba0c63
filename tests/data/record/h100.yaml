# The h100 that the record of exact runs was made on. A new fit of the preset leaves it as it is.
version: 1
name: h100
extends: a100.yaml
clock: 1720 MHz
components:
  tensor:
    count: 132
    cols: 128
    rates: {tf32: 0.462, fp16: 0.924, bf16: 0.924, fp8: 1.848, int8: 1.848, int4: 0}
    command_overhead: 170 cycles
    patch: 128
  lanes:
    count: 132
    width: 4096 bit
    issue_width: 1
    issue_share: 0.42
    special_interval: 8 cycles
    rates: {int8: 2}
  shared: {count: 132, size: 228 KiB}
  noc: {link_width: 64 B, latency: 100 cycles}
  l2: {size: 640 KiB}
  dram: {extends: hbm3, channels: 2, clock: 1309 MHz, tREFI: 3.2 us}
stack:
  extends: cuda-graph
  launch_overhead: 0.9 us
  block_overhead: 1.3 us
  quantised_overhead: 3.5 us
  attention_overhead: 4.8 us
  result_instructions: 2
  score_instructions: 2
  tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 128x32 128x64 128x128 128x256 256x128
  quantised_splits: 4
  wide_outputs: true
  fp8_passes: 3
  appends_kv: true
  packs_heads: true
  splits_keys: per_batch
  most_key_splits: 16
  prefill_tiles: 128x128
  decode_tiles: 64x128
  attention_stages: 2
  cache_instructions: 4.3
