# NVLink 4 through NVSwitches, in a DGX H100. Datasheet: eighteen links of 25 GB/s each way.
# "fitted" is to the even rows of the H100's collectives.
version: 1
extends: nvlink3.yaml
bandwidth: 450 GB/s
latency: 0.7486 us          # fitted
core_bandwidth: 19.61 GB/s  # fitted
reduction_bandwidth: 372 GB/s # fitted
adapter_bandwidth: 50 GB/s  # datasheet: InfiniBand at 400 Gb/s
network_latency: 10 us      # fitted
