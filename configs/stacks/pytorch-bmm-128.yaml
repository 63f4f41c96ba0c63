# torch.bmm where cuBLAS has one batched fp32 kernel.
version: 1
extends: pytorch-eager.yaml
batched_tiles: 128x128
