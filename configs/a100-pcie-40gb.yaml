# NVIDIA A100 PCIe, 40 GB.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: a100-pcie-40gb
extends: a100.yaml
free: {clock: [765 MHz, 1410 MHz]}   # datasheet: base and boost
tdp: 250 W                  # datasheet
leakage: 85 mW              # estimate
components:
  dram:
    extends: components/hbm2.yaml
    channels: 1
    clock: 1215 MHz         # derived: 1,555 GB/s
  link: {extends: components/pcie4.yaml}
