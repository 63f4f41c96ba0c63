# torch.bmm, with the tiles of cuBLAS's batched fp32 kernels.
version: 1
extends: pytorch-eager.yaml
op_overhead: 20 us          # estimate
batched_tiles: 32x128 128x32 64x64 64x128 128x64 128x128
