# NVIDIA RTX PRO 6000 Blackwell, Server Edition. Its GDDR7 has the timings of GDDR6, as an estimate.
# Sources are named as in a100.yaml, and what is not set here is as in l4.yaml.
version: 1
name: rtx-pro-6000
extends: l4.yaml
stack: vllm-rtx
clock: 2430 MHz             # the boost clock
boost_clock: 2430 MHz       # derived: 468 TFLOP/s in bf16
free: {clock: [1590 MHz, 2430 MHz]}   # estimate of the lower end
tdp: 600 W                  # datasheet
components:
  tensor:
    count: 188              # datasheet
    rates: {mxfp4: 4, nvfp4: 4}   # derived
    command_overhead: 83 cycles # fitted
    mac_energy: {tf32: 3.06 pJ, fp16: 1.52 pJ, bf16: 1.52 pJ, fp8: 0.763 pJ, int8: 0.763 pJ, mxfp4: 0.39 pJ, nvfp4: 0.39 pJ} # fitted
  lanes:
    count: 188
    issue_share: 0.73       # fitted
    command_overhead: 20 cycles # estimate
  shared:
    count: 188
  noc:
    link_width: 95 B        # fitted
    latency: 330 cycles     # fitted
  l2:
    count: 64               # estimate of how the datasheet's 128 MiB are sliced
    size: 2 MiB
  dram:
    count: 32               # datasheet: 512 bits, 1,597 GB/s, 96 GB
    clock: 3119 MHz
    rows: 98304
    refresh: per_bank       # weights stream at 95% of the peak, which all-bank refresh rules out
  link: {extends: components/pcie5.yaml}
calibration:
  machine: rtx-pro-6000
  rows: 100
  median_error_pct: 11.3
  low_error_pct: -35.1
  high_error_pct: 30.2
