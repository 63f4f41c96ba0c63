# vLLM with FlashAttention-3, in a timing loop.
version: 1
extends: serving-hopper.yaml
warm_caches: true
weight_copies: 6
fp8_passes: 2                # one finds the scale, and one converts
fp8_row_blocks: true
fp8_row_step: 378           # fitted
quantised_overhead: 0 us
integer_overhead: 0 us
fragment_instructions: 0
min_widening_rows: 0
fp8_overhead: 0 us
groups_quantised_tiles: false
collectives: vllm
