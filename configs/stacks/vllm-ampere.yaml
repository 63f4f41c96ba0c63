# vLLM with FlashAttention-2, in a timing loop.
version: 1
extends: serving-ampere.yaml
warm_caches: true
weight_copies: 6
fp8_passes: 1
quantised_overhead: 0 us
