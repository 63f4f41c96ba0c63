# The stack that fits the even rows of t4.deepbench_int8.csv.
version: 1
extends: t4
stack:
  extends: cublas-dp4a
  launch_overhead: 4.4 us
  block_overhead: 0.04 us
  result_instructions: 4.31
