# One eager PyTorch call at a time, with its dispatch on the host. All values are estimates.
version: 1
extends: cuda-graph.yaml
launch_overhead: 25 us
