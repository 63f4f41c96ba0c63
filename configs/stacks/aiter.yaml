# The kernels that AITER's tuner picks on an MI300X, from a graph, on cold caches.
# "fitted" is to the even rows of that chip's tables. No attention or collective was measured.
version: 1
extends: cuda-graph.yaml
launch_overhead: 2.4 us     # fitted
block_overhead: 0.69 us     # fitted
result_instructions: 14.92  # fitted
scale_instructions: 8.47    # fitted
buffering: 2
tiles: 16x32 16x64 16x128 16x256 32x64 32x128 64x64 64x128 128x64 128x128 128x256 256x128
prefill_tiles: 128x64 64x64 64x32
decode_tiles: 16x64 16x32
