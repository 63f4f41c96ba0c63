# One GPU of an NVIDIA GB200 NVL72, 186 GB.
# A prediction: nothing here was fitted to this chip. Its fitted values are the B200's.
# Sources are named as in a100.yaml, and what is not set here is as in b200.yaml.
version: 1
name: gb200
extends: b200.yaml
clock: 2112 MHz             # the boost clock
boost_clock: 2112 MHz       # derived: 80 TFLOP/s in fp32
free: {clock: [1200 MHz, 2112 MHz]}   # estimate of the lower end
tdp: 1200 W                 # datasheet
components:
  tensor:                   # derived: 2,500 TFLOP/s in bf16
    rates: {tf32: 0.976, fp16: 1.953, bf16: 1.953, fp8: 3.905, int8: 3.905, mxfp4: 7.81, nvfp4: 7.81}
  dram:
    clock: 1953 MHz         # derived: 8,000 GB/s
    rows: 23808
  link:
    node_size: 72           # datasheet: the rack is one NVLink domain
    adapters: 72
