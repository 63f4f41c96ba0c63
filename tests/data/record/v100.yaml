# The v100 that the record of exact runs was made on. A new fit of the preset leaves it as it is.
version: 1
name: v100
extends: a100.yaml
clock: 1480 MHz
components:
  tensor:
    count: 80
    cols: 32
    rates: {tf32: 0, bf16: 0, int8: 0, int4: 0}
    sparsity: none
  lanes:
    count: 80
    rates: {bf16: 0}
  shared: {count: 80, size: 96 KiB}
  l2: {count: 32, size: 192 KiB}
  dram: {extends: hbm2, count: 32, channels: 2, clock: 877 MHz, tREFI: 2.2 us}
stack:
  extends: cuda-graph
