# Library kernels replayed from a CUDA graph, so that no host time lies between them.
# All values are estimates.
version: 1
launch_overhead: 2 us
buffering: 4
most_splits: 64
most_resident: 4
collectives: nccl
nccl_overhead: 4 us
