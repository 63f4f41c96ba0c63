# Eight AVX-512 cores: 1.792 TFLOP/s in fp32, and two channels of DDR4-3200 at 51.2 GB/s.
# It is a reference design, not a product. Sizes, counts and the clock define it; the pipeline and
# the latencies are estimates for a recent x86 core.
version: 1
name: cpu
clock: 3.5 GHz
stack: openmp
components:
  core:
    type: simd
    count: 8
    width: 512 bit
    alus: 2
    latency: 4 cycles
    special_interval: 6 cycles     # exp is a polynomial
    rates: {bf16: 2, int8: 4}      # AVX512_BF16 and VNNI
    registers: 32
    issue_width: 5
    window: 256
    load_ports: 2
    store_ports: 1
    load_latency: 7 cycles
    load_queue: 128
    next: l1
  # l1's MSHRs also stand for what a prefetcher has on its way.
  l1: {type: cache, count: 8, size: 48 KiB, ways: 12, banks: 2, hit_latency: 5 cycles, mshrs: 32, next: l2}
  l2: {type: cache, count: 8, size: 512 KiB, ways: 8, banks: 1, hit_latency: 10 cycles, mshrs: 48, next: l3}
  l3: {type: cache, size: 32 MiB, ways: 16, banks: 8, bank_width: 32 B, hit_latency: 40 cycles, mshrs: 192, next: dram}
  dram: {extends: components/ddr4.yaml, channels: 2}
