# NVIDIA T4.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: t4
extends: a100.yaml
stack: cuda-graph
clock: 1590 MHz             # datasheet: the boost clock
boost_clock: 1590 MHz       # datasheet
free: {clock: [585 MHz, 1590 MHz]}   # datasheet: base and boost
tdp: 70 W                   # datasheet
process: 12 nm              # datasheet
leakage: 77.28 mW           # fitted
components:
  tensor:
    count: 40               # datasheet
    cols: 32                # derived: 512 multiply-accumulates a cycle
    rates: {tf32: 0, bf16: 0}   # derived
    sparsity: none          # datasheet
    command_overhead: 188 cycles # fitted
    mac_energy: {fp16: 1.72 pJ, int8: 0.862 pJ} # fitted
  lanes:
    count: 40
    rates: {bf16: 0}        # datasheet
    command_overhead: 324 cycles # fitted
    issue_share: 0.5        # estimate
    mac_energy: {fp32: 37.2 pJ, fp16: 18.6 pJ, int8: 3.72 pJ} # fitted
  shared:
    count: 40
    size: 64 KiB            # datasheet
  noc:
    link_width: 30 B        # fitted
    latency: 131 cycles     # fitted
  l2:
    count: 16               # estimate of how the datasheet's 4 MiB are sliced
    size: 256 KiB
  dram:
    extends: components/gddr6.yaml
    count: 16               # datasheet: 256 bits, 320 GB/s, 16 GB
    channels: 1
    clock: 1250 MHz
    rows: 32768
  link: {extends: components/pcie3.yaml}
calibration:
  machine: t4
  rows: 64
  median_error_pct: 7.7
  low_error_pct: -28.4
  high_error_pct: 11.2
