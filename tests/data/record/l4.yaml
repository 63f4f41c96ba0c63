# The l4 that the record of exact runs was made on. A new fit of the preset leaves it as it is.
version: 1
name: l4
extends: a100.yaml
clock: 1300 MHz
components:
  tensor:
    count: 58
    cols: 32
    rates: {fp8: 2, int4: 0}
  lanes:
    count: 58
    width: 4096 bit
    issue_width: 1
    special_interval: 8 cycles
    rates: {fp16: 1, bf16: 1, int8: 2}
  shared: {count: 58, size: 100 KiB}
  noc: {target_link_width: 128 B}
  l2: {count: 12, size: 4 MiB, bank_width: 128 B}
  dram: {extends: gddr6, count: 12, channels: 1, clock: 1562.5 MHz, rows: 65536}
stack:
  extends: cuda-graph
  launch_overhead: 1.6 us
  block_overhead: 700 ns
  quantised_overhead: 0 us
  attention_overhead: 5.5 us
  result_instructions: 8
  score_instructions: 5
  tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 96x128 128x32 128x64 128x128 128x256 256x128
  quantised_splits: 4
  wide_outputs: true
  fp8_passes: 3
  appends_kv: true
  packs_heads: false
  splits_keys: grouped_heads
  most_key_splits: 128
  prefill_tiles: 64x128
  decode_tiles: 64x128
  attention_stages: 1
