# The eight performance cores of an Apple M4 Pro, and a matrix unit that they share.
# Apple publishes only the memory's bandwidth and the numbers of cores. All else is an estimate.
version: 1
name: m4-pro
clock: 4.5 GHz
stack: grand-central-dispatch
components:
  core:                            # 72 GFLOP/s of NEON each
    type: simd
    count: 8
    width: 128 bit
    alus: 2
    latency: 4 cycles
    special_interval: 4 cycles
    rates: {fp16: 2, bf16: 1, int8: 4}
    registers: 32
    issue_width: 8
    window: 512
    load_ports: 3
    store_ports: 2
    load_queue: 1024               # it also stands for the prefetchers
    next: l1
  matrix:                          # 1 TFLOP/s in fp32, fed by one core
    type: systolic
    rows: 16
    cols: 16
    dataflow: os
    overlap_folds: true
    rates: {fp32: 0.434, tf32: 0, fp16: 0.434, bf16: 0.434, fp8: 0, int8: 0.868}
    patch: 32
    call_cost: 500 ns
    next: core
  l1: {type: cache, count: 8, size: 64 KiB, line: 128 B, banks: 2, bank_width: 64 B, mshrs: 64, next: l2}
  l2: {type: cache, count: 8, size: 4 MiB, ways: 16, line: 128 B, banks: 1, bank_width: 64 B, hit_latency: 16 cycles, mshrs: 64, next: dram}
  # 256 bits of LPDDR5X-8533: 273 GB/s, 32 GiB.
  dram: {extends: components/lpddr5.yaml, channels: 16, clock: 1066.6 MHz, CL: 21 ns, CWL: 11 ns, tREFI: 3.9 us}
