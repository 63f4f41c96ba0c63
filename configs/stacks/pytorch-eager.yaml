version: 1
extends: cuda-graph.yaml
warm_caches: true
op_overhead: 25 us
