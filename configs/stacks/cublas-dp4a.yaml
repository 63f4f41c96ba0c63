# The same for int8 kernels that miss the tensor cores.
version: 1
extends: cublas-queue.yaml
uses_matrix_units: false
wide_outputs: true
