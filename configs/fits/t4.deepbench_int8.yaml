# The stack that fits the even rows of t4.deepbench_int8.csv.
version: 1
extends: t4
stack:
  extends: cublas-dp4a
  launch_overhead: 4.58 us
  block_overhead: 0 us
  result_instructions: 13.91
