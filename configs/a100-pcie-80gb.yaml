# NVIDIA A100 PCIe, 80 GB.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: a100-pcie-80gb
extends: a100.yaml
free: {clock: [1065 MHz, 1410 MHz]}   # datasheet: base and boost
tdp: 300 W                  # datasheet
components:
  dram:
    clock: 1512 MHz         # derived: 1,935 GB/s
  link: {extends: components/pcie4.yaml}
