# Chips that reach each other over PCIe 3.0 x16. Specification: 15.75 GB/s each way.
# The rest are estimates, for a server with two chips on each PCIe switch and one adapter.
version: 1
type: link
bandwidth: 15.75 GB/s
topology: switch
packet_payload: 128 B
packet_header: 24 B
latency: 1 us
node_size: 8
switch_size: 2
adapter_bandwidth: 12.5 GB/s
network_latency: 10 us
