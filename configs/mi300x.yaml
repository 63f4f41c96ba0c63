# AMD Instinct MI300X: eight compute dies, each with an L2, in front of the Infinity Cache.
# "datasheet" is AMD's datasheet and ROCm's documentation; "derived" follows from their peaks.
# An interconnect reaches all slices behind it, so here the dies share their L2s.
# A compute unit's L1 of 32 KiB is left out, since tiles pass through it once.
version: 1
name: mi300x
stack: aiter
clock: 2100 MHz             # datasheet: the boost clock
boost_clock: 2100 MHz
tdp: 750 W                  # datasheet
throttles: true
process: 5 nm               # datasheet, of the compute dies
nominal_clock: 1700 MHz     # estimate
leakage: 60 mW              # estimate
components:
  tensor:                   # a compute unit's four matrix cores, as one array
    type: systolic
    count: 304              # datasheet
    rows: 16                # derived: 1,024 fp16 multiply-accumulates a cycle
    cols: 64
    dataflow: os
    overlap_folds: true
    rates: {fp32: 0.125, tf32: 0.5, fp16: 1, bf16: 1, fp8: 2, int8: 2}   # derived
    sparsity: "2:4"         # datasheet
    patch: 64               # estimate
    command_overhead: 134 cycles # fitted
    mac_energy: {fp32: 15 pJ, tf32: 4.6 pJ, fp16: 2.3 pJ, bf16: 2.3 pJ, fp8: 1.15 pJ, int8: 1.15 pJ} # fitted
  lanes:
    type: simd
    count: 304
    simt: true
    width: 4096 bit         # derived: 64 lanes, each with packed fp32 arithmetic
    alus: 1
    issue_width: 2
    rates: {fp16: 1, int8: 2}    # derived
    special_interval: 8 cycles   # estimate
    issue_share: 0.52       # fitted
    register_file: 512 KiB  # datasheet
    registers: 128          # estimate, as are the rest
    vectors_per_load: 4
    load_ports: 1
    store_ports: 1
    load_latency: 32 cycles
    mac_energy: {fp32: 6 pJ, fp16: 6 pJ, int8: 3 pJ}
    op_energy: 3 pJ
  lds:
    type: scratchpad
    count: 304
    size: 64 KiB            # datasheet
    banks: 32               # datasheet
    bank_width: 4 B
    ports: 1
    latency: 32 cycles      # estimate, as are the next two
    request_size: 8 KiB
    requests_in_flight: 16
  noc:                      # a crossbar on each die
    type: interconnect
    count: 8
    link_width: 64 B        # datasheet
    target_link_width: 128 B
    latency: 191 cycles     # fitted
    interleave: 256 B       # estimate
    address_hash: true
    multicast: false
  l2:
    type: cache
    count: 128              # datasheet: 4 MiB on each die, in 16 channels of 128 B a cycle
    size: 256 KiB
    line: 128 B
    ways: 16
    banks: 1
    bank_width: 128 B
    hit_latency: 60 cycles  # estimate, as are the next two
    mshrs: 256
    mshr_targets: 64
  fabric:
    type: interconnect
    link_width: 64 B        # datasheet
    latency: 100 cycles     # estimate, as are the rest
    interleave: 4 KiB
    queue_depth: 256
    address_hash: true
  infinity_cache:
    type: cache
    count: 128              # datasheet: 256 MiB, in 128 channels of 64 B a cycle
    size: 2 MiB
    ways: 16
    banks: 1
    bank_width: 64 B
    line: 128 B             # estimate, as are the next two
    hit_latency: 100 cycles
    mshrs: 256
  dram:
    extends: components/hbm3.yaml
    count: 128              # derived: eight stacks of 24 GB at 5,300 GB/s
    channels: 2
    clock: 1300 MHz
    rows: 24576
  link:                     # datasheet: a link of 64 GB/s each way to each of seven others
    type: link
    topology: switch
    node_size: 8
    bandwidth: 448 GB/s
    latency: 2 us           # estimate
    adapter_bandwidth: 50 GB/s   # estimate: a 400 Gb/s adapter for each chip
calibration:
  machine: mi300x
  rows: 24
  median_error_pct: 5.6
  low_error_pct: -34.3
  high_error_pct: -1.0
