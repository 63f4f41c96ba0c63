# NVIDIA B200 SXM, 180 GB, in an HGX board. Its two dies are one crossbar here.
# Sources are named as in a100.yaml, and what is not set here is as in h100.yaml.
version: 1
name: b200
extends: h100.yaml
stack: serving-blackwell
clock: 1584 MHz             # fitted
boost_clock: 1980 MHz       # derived: 75 TFLOP/s in fp32
free:
  clock: [1200 MHz, 1980 MHz]   # estimate of the lower end
  dram.tREFI: fixed
tdp: 1000 W                 # datasheet
components:
  tensor:
    count: 148              # published: 18,944 lanes
    # Derived: 4,096 multiply-accumulates a cycle, at 0.937 of the boost clock.
    rates: {tf32: 0.937, fp16: 1.874, bf16: 1.874, fp8: 3.748, int8: 3.748, mxfp4: 7.496, nvfp4: 7.496}
    command_overhead: 29 cycles # fitted
    patch: 256              # estimate: a pair of SMs shares its operands
    # Estimates, sized by the TDP.
    mac_energy: {tf32: 1.4 pJ, fp16: 0.7 pJ, bf16: 0.7 pJ, fp8: 0.35 pJ, int8: 0.35 pJ}
  lanes:
    count: 148
    issue_share: 0.5064     # fitted
  shared:
    count: 148
    bank_width: 8 B         # estimate: each SM of a pair holds half of the shared operand
  noc:
    link_width: 128 B       # estimate, which also stands for a pair's multicast
    target_link_width: 128 B
    latency: 101 cycles     # fitted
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
  link: {extends: components/nvlink5.yaml}
