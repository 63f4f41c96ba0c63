# Two cache levels before DDR4, for `xsim replay` of valgrind lackey output.
# Lackey's I lines skip l1. There is no prefetcher, so l1 misses as cachegrind's D1 does.
version: 1
name: caches
clock: 3 GHz
components:
  l1: {type: cache, size: 32 KiB, ways: 8, line: 64 B, hit_latency: 4 cycles, next: l2}
  l2: {type: cache, size: 1 MiB, ways: 16, line: 64 B, hit_latency: 14 cycles, mshrs: 32, next: dram}
  dram: {extends: ../components/ddr4.yaml}
