# torch.nn.Linear in fp32 on an H100. The tiles were chosen with its table's even rows in view.
version: 1
extends: pytorch-eager.yaml
tiles: 32x128 64x64 64x128 128x32 128x64 128x128
deepest_step: 64 B
