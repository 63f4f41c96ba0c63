# torch.nn.Linear where the bias takes another pass over the output, as on a T4.
version: 1
extends: pytorch-eager.yaml
op_overhead: 40 us          # estimate
adds_bias: true
tiles: 32x32 32x128 128x32 64x64 64x128 128x64 128x128 256x128
