# NVIDIA L40S.
# A prediction: nothing here was fitted to this chip. Its fitted values are the A100's.
# Sources are named as in a100.yaml, and what is not set here is as in l4.yaml.
version: 1
name: l40s
extends: l4.yaml
clock: 2520 MHz             # datasheet: the boost clock
boost_clock: 2520 MHz       # datasheet
free: {clock: [1110 MHz, 2520 MHz]}   # datasheet: base and boost
tdp: 350 W                  # datasheet
components:
  tensor:
    count: 142              # datasheet
  lanes:
    count: 142
  shared:
    count: 142
  l2:
    count: 24               # datasheet: 96 MiB
  dram:
    count: 24               # datasheet: 384 bits, 864 GB/s, 48 GB
    clock: 2250 MHz
