# For `xsim dispatch cpu square --vary size=8..1024`, with or without an accelerator.
version: 1
dtype: fp32
ops:
  - {op: matmul, name: square, m: 256, n: 256, k: 256}
