# vLLM on an RTX PRO 6000, whose kernels are like Ampere's.
# "fitted" is to the even rows of that card's tables.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.5 us     # fitted
block_overhead: 0.27 us     # fitted
quantised_overhead: 1.75 us # fitted
result_instructions: 37.87  # fitted
fp8_passes: 2               # one finds the scale, and one converts
fp8_row_blocks: true
collectives: nccl
fp4_passes: 1
fp8_row_step: 585           # fitted
fp4_row_step: 66            # fitted
groups_quantised_tiles: false
