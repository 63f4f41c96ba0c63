# NVIDIA V100 SXM2, 32 GB.
# A prediction: nothing here was fitted to this chip. Its fitted values are the A100's.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: v100
extends: a100.yaml
stack: cuda-graph
clock: 1530 MHz             # datasheet: the boost clock
boost_clock: 1530 MHz       # datasheet
free: {clock: [1290 MHz, 1530 MHz]}   # datasheet: base and boost
tdp: 300 W                  # datasheet
process: 12 nm              # datasheet
nominal_clock: 1480 MHz     # estimate
components:
  tensor:
    count: 80               # datasheet
    cols: 32                # derived: 512 multiply-accumulates a cycle
    rates: {tf32: 0, bf16: 0, int8: 0, int4: 0}   # derived
    sparsity: none          # datasheet
    mac_energy: {fp16: 2.4 pJ}   # estimate
  lanes:
    count: 80
    rates: {bf16: 0}        # datasheet
  shared:
    count: 80
    size: 96 KiB            # datasheet
  l2:
    count: 32               # estimate of how the datasheet's 6 MiB are sliced
    size: 192 KiB
  dram:
    extends: components/hbm2.yaml
    count: 32               # derived: four stacks at 900 GB/s
    channels: 2
    clock: 877 MHz
  link: {extends: components/nvlink2.yaml}
