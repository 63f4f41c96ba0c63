# NVIDIA H200 SXM, 141 GB.
# A prediction: nothing here was fitted to this chip. Its fitted values are the H100's.
# Sources are named as in a100.yaml, and what is not set here is as in h100.yaml.
version: 1
name: h200
extends: h100.yaml
components:
  noc:
    target_link_width: 128 B   # estimate
  l2:
    count: 64               # estimate of how the datasheet's 50 MiB are sliced
    size: 800 KiB
    bank_width: 128 B       # estimate
    mshrs: 512              # estimate
  dram:
    extends: components/hbm3e.yaml
    count: 64               # derived: six stacks at 4,800 GB/s
    channels: 3
    clock: 1562.5 MHz
    rows: 24064
