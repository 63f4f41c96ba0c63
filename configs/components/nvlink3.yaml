# NVLink 3 through NVSwitches, in a DGX A100. Datasheet: twelve links of 25 GB/s each way.
# "fitted" is to the even rows of the A100's collectives.
version: 1
type: link
bandwidth: 300 GB/s
topology: switch
packet_payload: 128 B       # estimate: a cache line, with a flit for its header and one in reply
packet_header: 32 B
latency: 0.7266 us          # fitted
core_bandwidth: 10.46 GB/s  # fitted
node_size: 8                # datasheet, as are the adapters: InfiniBand at 200 Gb/s
adapters: 8
adapter_bandwidth: 25 GB/s
network_latency: 10 us      # estimate: NVLink 4's
