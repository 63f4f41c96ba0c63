# Compiled kernels on a pool of threads that spin between them. All values are estimates.
version: 1
launch_overhead: 50 ns
fork_join: 2 us
library_overhead: 300 ns
buffering: 4
