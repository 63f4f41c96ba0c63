# vLLM on an RTX PRO 6000, whose kernels are like Ampere's.
# "fitted" is to the even rows of that card's tables.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.7 us     # fitted
block_overhead: 0.17 us     # fitted
quantised_overhead: 2.2 us  # fitted
result_instructions: 24     # fitted
most_resident: 2
tiles: 16x64 16x128 32x64 32x128 64x32 64x64 64x128 128x32 128x64 128x128 128x256 256x128
fp8_passes: 1               # a row is still in the cache when it is read again
fp8_row_blocks: true
collectives: nccl
fp4_passes: 1
fp8_row_step: 400           # fitted
fp4_row_step: 64            # fitted
groups_quantised_tiles: false
