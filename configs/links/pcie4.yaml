# PCIe 4.0 x16: 31.5 GB/s each way by the specification, less its packets' headers.
# The rest are estimates for a GPU's driver.
version: 1
bandwidth: 26 GB/s
latency: 500 ns
copy_overhead: 4 us
wait_overhead: 5 us
allocation_overhead: 100 us
pool_overhead: 1 us
compile_overhead: 50 ms
