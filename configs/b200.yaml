# NVIDIA B200 SXM, 180 GB, in an HGX board. Its two dies are one crossbar here.
# Sources are named as in a100.yaml, and what is not set here is as in h100.yaml.
version: 1
name: b200
extends: h100.yaml
stack: serving-blackwell
clock: 1980 MHz             # the boost clock
boost_clock: 1980 MHz       # derived: 75 TFLOP/s in fp32
free: {clock: [1200 MHz, 1980 MHz]}   # estimate of the lower end
tdp: 1000 W                 # datasheet
components:
  tensor:
    count: 148              # published: 18,944 lanes
    # Derived: 4,096 multiply-accumulates a cycle, at 0.937 of the boost clock.
    rates: {tf32: 0.937, fp16: 1.874, bf16: 1.874, fp8: 3.748, int8: 3.748, mxfp4: 7.496, nvfp4: 7.496}
    command_overhead: 10 cycles # fitted
    patch: 256              # estimate: a pair of SMs shares its operands
    mac_energy: {tf32: 2.22 pJ, fp16: 1.1 pJ, bf16: 1.1 pJ, fp8: 0.554 pJ, int8: 0.554 pJ, mxfp4: 0.278 pJ, nvfp4: 0.278 pJ} # fitted
  lanes:
    count: 148
    issue_share: 0.08       # fitted
    command_overhead: 20 cycles # estimate
    register_file: 512 KiB  # published: half of it is the tensor memory
  shared:
    count: 148
    bank_width: 8 B         # estimate: each SM of a pair holds half of the shared operand
  noc:
    link_width: 113 B       # fitted; it also stands for a pair's multicast
    target_link_width: 128 B
    latency: 108 cycles     # fitted
  l2:
    count: 128              # estimate of how the tuning guide's 126 MiB are sliced
    size: 1008 KiB
    bank_width: 128 B       # estimate
    mshrs: 512              # estimate
  dram:
    extends: components/hbm3e.yaml
    count: 128              # derived: eight stacks at 7,700 GB/s
    channels: 2
    clock: 1880 MHz
    rows: 23040
    refresh: per_bank       # attention streams at 96% of the peak, which all-bank refresh rules out
  link: {extends: components/nvlink5.yaml}
calibration:
  machine: b200
  rows: 192
  median_error_pct: 8.2
  low_error_pct: -18.9
  high_error_pct: 16.8
