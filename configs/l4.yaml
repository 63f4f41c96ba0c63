# NVIDIA L4. The other Ada GPUs extend this file.
# A prediction: nothing here was fitted to this chip. Its fitted values are the A100's.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: l4
extends: a100.yaml
stack: {extends: serving-ampere, quantised_overhead: 0 us}   # estimate
clock: 2040 MHz             # datasheet: the boost clock
boost_clock: 2040 MHz       # datasheet
free: {clock: [795 MHz, 2040 MHz]}   # datasheet: base and boost
tdp: 72 W                   # datasheet
process: 5 nm               # datasheet: 4N, of the 5 nm family
nominal_clock: 2000 MHz     # estimate, for all Ada GPUs
components:
  tensor:
    count: 58               # datasheet
    cols: 32                # derived: 512 multiply-accumulates a cycle
    rates: {fp8: 2, int4: 0}         # derived
    mac_energy: {tf32: 1.8 pJ, fp16: 0.9 pJ, bf16: 0.9 pJ, fp8: 0.45 pJ, int8: 0.45 pJ}   # estimate
  lanes:
    count: 58
    width: 4096 bit         # datasheet: 128 fp32 lanes
    issue_width: 1
    special_interval: 8 cycles
    rates: {fp16: 1, bf16: 1, int8: 2}   # estimate: half of the lanes have them
    mac_energy: {fp32: 4 pJ, fp16: 4 pJ, bf16: 4 pJ, int8: 2 pJ}   # estimate
  shared:
    count: 58
    size: 100 KiB           # datasheet
  noc:
    target_link_width: 128 B   # estimate
  l2:
    count: 12               # estimate of how the datasheet's 48 MiB are sliced
    size: 4 MiB
    bank_width: 128 B       # estimate
  dram:
    extends: components/gddr6.yaml
    count: 12               # datasheet: 192 bits, 300 GB/s, 24 GB
    channels: 1
    clock: 1562.5 MHz
    rows: 65536
  link: {extends: components/pcie4.yaml}
