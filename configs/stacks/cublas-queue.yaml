# cuBLAS calls that are queued ahead of the GPU, in a timing loop. All values are estimates.
version: 1
extends: cuda-graph.yaml
warm_caches: true
launch_overhead: 4 us
tiles: 32x128 128x32 64x64 64x128 128x64 128x128 256x128
deepest_step: 128 B
result_instructions: 6
