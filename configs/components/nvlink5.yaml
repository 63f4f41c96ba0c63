# NVLink 5 through NVSwitches, in an HGX B200. Datasheet: eighteen links of 50 GB/s each way.
# "fitted" is to the even rows of the B200's collectives.
version: 1
extends: nvlink4.yaml
bandwidth: 900 GB/s
latency: 1.21 us            # fitted
core_bandwidth: 28.12 GB/s  # fitted
reduction_bandwidth: 555.6 GB/s # fitted
