# The stack that fits the even rows of a100_pcie_40gb.torch_bmm.csv.
version: 1
extends: a100-pcie-40gb
stack:
  extends: pytorch-bmm-128
  op_overhead: 26.89 us
  block_overhead: 0.03 us
  result_instructions: 2.49
