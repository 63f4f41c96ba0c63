# One eager PyTorch call at a time, in a timing loop. All values are estimates.
version: 1
extends: cuda-graph.yaml
warm_caches: true
op_overhead: 25 us
deepest_step: 128 B
result_instructions: 10
