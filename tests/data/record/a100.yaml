# The a100 that the record of exact runs was made on. A new fit of the preset leaves it as it is.
version: 1
name: a100
clock: 1335 MHz
components:
  tensor:
    type: systolic
    count: 108
    rows: 16
    cols: 64
    dataflow: os
    overlap_folds: true
    rates: {fp32: 0, tf32: 0.5, fp16: 1, bf16: 1, fp8: 0, int8: 2, int4: 4}
    command_overhead: 110 cycles
    sparsity: '2:4'
    patch: 64
  lanes:
    type: simd
    count: 108
    simt: true
    width: 2048 bit
    alus: 1
    issue_width: 2
    rates: {fp16: 2, bf16: 2, int8: 4}
    special_interval: 4 cycles
    issue_share: 0.75
    command_overhead: 20 cycles
    register_file: 256 KiB
    registers: 128
    vectors_per_load: 4
    load_ports: 1
    store_ports: 1
    load_latency: 24 cycles
  shared: {type: scratchpad, count: 108, size: 164 KiB, banks: 32, bank_width: 4 B, ports: 1, latency: 24 cycles, request_size: 8 KiB, requests_in_flight: 16}
  noc: {type: interconnect, link_width: 48 B, target_link_width: 64 B, latency: 140 cycles, interleave: 1 KiB, address_hash: true, multicast: false}
  l2: {type: cache, count: 80, size: 512 KiB, banks: 1, bank_width: 64 B, line: 128 B, sector: 32 B, ways: 16, hit_latency: 80 cycles, mshrs: 256, mshr_targets: 64, queue_depth: 4}
  dram: {extends: hbm2e, count: 80, channels: 1, clock: 1593 MHz, tREFI: 2.2 us}
stack:
  extends: cuda-graph
  launch_overhead: 1.6 us
  block_overhead: 700 ns
  quantised_overhead: 7 us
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
