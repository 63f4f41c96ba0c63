# One large layer, for `xsim crossover a100 linear --baseline bf16`.
version: 1
dtype: bf16
ops:
  - {op: matmul, name: linear, m: 1, n: 8192, k: 8192}
