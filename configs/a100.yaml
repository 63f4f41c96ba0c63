# NVIDIA A100 SXM, 80 GB. The other GPUs extend this file.
# "datasheet" is NVIDIA's datasheet and architecture whitepaper; "derived" follows from its peaks.
version: 1
name: a100
clock: 1410 MHz             # datasheet: the boost clock
boost_clock: 1410 MHz       # datasheet
stack: serving-ampere
free:                       # what `xsim calibrate` may move, and how far
  clock: [1275 MHz, 1410 MHz]   # datasheet: base and boost
  stack.operand_activity: [0.2, 1]
  stack.launch_overhead: [0.5 us, 8 us]
  stack.op_overhead: [0 us, 80 us]
  stack.attention_overhead: [0 us, 15 us]
  stack.quantised_overhead: [0 us, 15 us]
  stack.block_overhead: [0 us, 3 us]
  stack.result_instructions: [0, 48]
  stack.score_instructions: [0, 16]
  stack.cache_instructions: [0, 16]
  tensor.command_overhead: [0 cycles, 400 cycles]
  lanes.command_overhead: [0 cycles, 800 cycles]
  lanes.issue_share: [0, 1]
  noc.latency: [80 cycles, 400 cycles]
tdp: 400 W                  # datasheet
throttles: true
process: 7 nm               # datasheet
nominal_clock: 1335 MHz     # what the energies below are for
components:
  tensor:                   # an SM's four tensor cores, as one array
    type: systolic
    count: 108              # datasheet
    rows: 16                # derived: 1,024 fp16 multiply-accumulates a cycle, in rows of 16
    cols: 64
    dataflow: os
    overlap_folds: true
    rates: {fp32: 0, tf32: 0.5, fp16: 1, bf16: 1, fp8: 0, int8: 2, int4: 4}   # derived
    command_overhead: 113 cycles # fitted
    sparsity: "2:4"         # datasheet
    patch: 64               # estimate: the usual warp tile
    # With the registers and the issue that feed a unit. The ratios between dtypes are estimates.
    mac_energy: {tf32: 3.08 pJ, fp16: 1.54 pJ, bf16: 1.54 pJ, fp8: 0.77 pJ, int8: 0.77 pJ} # fitted
  lanes:
    type: simd
    count: 108
    simt: true
    width: 2048 bit         # datasheet: 64 fp32 lanes
    alus: 1
    issue_width: 2          # datasheet: four schedulers of 32 threads
    rates: {fp16: 2, bf16: 2, int8: 4}   # estimate: packed FMA and DP4A, at the fp32 issue rate
    special_interval: 4 cycles           # datasheet: 16 special-function lanes
    issue_share: 0.91       # fitted
    command_overhead: 555 cycles # fitted
    register_file: 256 KiB  # datasheet
    registers: 128          # estimate, as are the next four
    vectors_per_load: 4
    load_ports: 1
    store_ports: 1
    load_latency: 24 cycles
    mac_energy: {fp32: 24.6 pJ, fp16: 12.3 pJ, bf16: 12.3 pJ, int8: 6.15 pJ} # fitted
    op_energy: 4 pJ         # estimate
  shared:
    type: scratchpad
    count: 108
    size: 164 KiB           # datasheet: the maximum shared memory, out of 192 KiB
    banks: 32               # datasheet
    bank_width: 4 B
    ports: 1
    latency: 24 cycles      # estimate, as are the next two
    request_size: 8 KiB
    requests_in_flight: 16
  noc:                      # estimates, but for the fitted values
    type: interconnect
    link_width: 51 B        # fitted
    target_link_width: 64 B
    latency: 181 cycles     # fitted
    interleave: 1 KiB       # a DRAM row
    address_hash: true
    multicast: false
  l2:
    type: cache
    count: 80               # datasheet: 80 slices of 512 KiB, each moving 64 B a cycle
    size: 512 KiB
    banks: 1
    bank_width: 64 B
    line: 128 B             # datasheet
    sector: 32 B
    ways: 16                # estimate, as are the rest
    hit_latency: 80 cycles
    mshrs: 256
    mshr_targets: 64
    queue_depth: 4
  dram:                     # derived: five stacks at 2,039 GB/s, a pseudo-channel to a slice
    extends: components/hbm2e.yaml
    count: 80
    channels: 1
    clock: 1593 MHz
  link: {extends: components/nvlink3.yaml}
calibration:
  machine: a100
  rows: 300
  median_error_pct: 10.4
  low_error_pct: -22.3
  high_error_pct: 20.9
