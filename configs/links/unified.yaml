# An accelerator on the host's own memory. All values are estimates.
version: 1
shares_memory: true
wait_overhead: 100 us
allocation_overhead: 20 us
pool_overhead: 1 us
compile_overhead: 20 ms
