# vLLM on an RTX PRO 6000, whose kernels are like Ampere's.
# "fitted" is to the even rows of that card's tables.
version: 1
extends: serving-ampere.yaml
launch_overhead: 0.6342 us  # fitted
block_overhead: 0.268 us    # fitted
quantised_overhead: 2.161 us # fitted
result_instructions: 22.46  # fitted
fp8_passes: 2               # one finds the scale, and one converts
fp8_row_blocks: true
collectives: nccl
fp4_passes: 1
