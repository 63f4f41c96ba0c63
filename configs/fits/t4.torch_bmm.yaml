# The stack that fits the even rows of t4.torch_bmm.csv.
version: 1
extends: t4
stack:
  extends: pytorch-bmm-64
  op_overhead: 27.83 us
  block_overhead: 0.04 us
  result_instructions: 27.21
