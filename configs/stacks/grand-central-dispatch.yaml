# Compiled kernels spread by Apple's dispatch queues. All values are estimates.
version: 1
extends: openmp.yaml
fork_join: 5 us
