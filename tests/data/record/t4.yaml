# The t4 that the record of exact runs was made on. A new fit of the preset leaves it as it is.
version: 1
name: t4
extends: a100.yaml
clock: 1000 MHz
components:
  tensor:
    count: 40
    cols: 32
    rates: {tf32: 0, bf16: 0}
    sparsity: none
  lanes:
    count: 40
    rates: {bf16: 0}
  shared: {count: 40, size: 64 KiB}
  l2: {count: 16, size: 256 KiB}
  dram: {extends: gddr6, count: 16, channels: 1, clock: 1250 MHz, rows: 32768}
stack:
  extends: cuda-graph
