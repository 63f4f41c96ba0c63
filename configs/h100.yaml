# NVIDIA H100 SXM5, 80 GB.
# Sources are named as in a100.yaml, and what is not set here is as in a100.yaml.
version: 1
name: h100
extends: a100.yaml
stack: serving-hopper
clock: 1980 MHz             # datasheet: the boost clock
boost_clock: 1980 MHz       # datasheet
free: {clock: [1590 MHz, 1980 MHz]}   # datasheet: base and boost
tdp: 700 W                  # datasheet
process: 5 nm               # datasheet: 4N, of the 5 nm family
nominal_clock: 1720 MHz     # estimate
components:
  tensor:
    count: 132              # datasheet
    cols: 128               # derived: 2,048 multiply-accumulates a cycle
    # The datasheet's tensor peaks are at 1,830 MHz, which is 0.924 of the boost clock.
    rates: {tf32: 0.462, fp16: 0.924, bf16: 0.924, fp8: 1.848, int8: 1.848, int4: 0}   # derived
    command_overhead: 204 cycles # fitted
    mac_energy: {tf32: 2.79 pJ, fp16: 1.39 pJ, bf16: 1.39 pJ, fp8: 0.832 pJ, int8: 0.832 pJ} # fitted
    patch: 128              # estimate: four warps share their operands
  lanes:
    count: 132
    width: 4096 bit         # datasheet: 128 fp32 lanes
    issue_width: 1
    issue_share: 0.49       # fitted
    command_overhead: 536 cycles # fitted
    mac_energy: {fp32: 15.6 pJ, fp16: 7.82 pJ, bf16: 7.82 pJ, int8: 3.91 pJ} # fitted
    special_interval: 8 cycles
    rates: {int8: 2}        # estimate: half of the lanes have DP4A
  shared:
    count: 132
    size: 228 KiB           # datasheet
  noc:
    link_width: 94 B        # fitted
    latency: 126 cycles     # fitted
  l2:
    size: 640 KiB           # datasheet: 50 MiB
  dram:
    extends: components/hbm3.yaml
    channels: 2             # derived: five stacks at 3,350 GB/s
    clock: 1309 MHz
  link: {extends: components/nvlink4.yaml}
calibration:
  machine: h100
  rows: 192
  median_error_pct: 8.4
  low_error_pct: -15.6
  high_error_pct: 24.3
