# NVIDIA GeForce RTX 4090. Its GDDR6X has the timings of GDDR6, as an estimate.
# A prediction: nothing here was fitted to this chip. Its fitted values are the A100's.
# Sources are named as in a100.yaml, and what is not set here is as in l4.yaml.
version: 1
name: rtx4090
extends: l4.yaml
clock: 2520 MHz             # datasheet: the boost clock
boost_clock: 2520 MHz       # datasheet
free: {clock: [2235 MHz, 2520 MHz]}   # datasheet: base and boost
tdp: 450 W                  # datasheet
components:
  tensor:
    count: 128              # datasheet
    cols: 16                # derived: 256 a cycle with fp32 sums; integers are not halved
    rates: {int8: 4}        # derived
    mac_energy: {tf32: 3.2 pJ, fp16: 1.6 pJ, bf16: 1.6 pJ, fp8: 0.8 pJ, int8: 0.6 pJ}   # estimate
  lanes:
    count: 128
  shared:
    count: 128
  l2:
    count: 24               # datasheet: 72 MiB
    size: 3 MiB
  dram:
    count: 24               # datasheet: 384 bits, 1,008 GB/s, 24 GB
    clock: 2625 MHz
    rows: 32768
