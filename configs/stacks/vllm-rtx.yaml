# vLLM on an RTX PRO 6000, whose kernels are like Ampere's.
# "fitted" is to the even rows of that card's tables.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.9 us     # fitted
block_overhead: 700 ns      # fitted
quantised_overhead: 0 us    # fitted
result_instructions: 8      # fitted
fp8_passes: 2               # one finds the scale, and one converts
fp8_row_blocks: true
collectives: nccl
fp4_passes: 1
