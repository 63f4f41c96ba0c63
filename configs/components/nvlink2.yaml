# NVLink 2 in a DGX-1 or an HGX-1: a mesh, over which collectives run as rings.
# Datasheet: six links of 25 GB/s each way, and flits of 16 B. The latency is NVLink 3's.
version: 1
extends: nvlink3.yaml
bandwidth: 150 GB/s
topology: ring
adapters: 4                 # datasheet: InfiniBand at 100 Gb/s
adapter_bandwidth: 12.5 GB/s
