# Matmuls from memory-bound to compute-bound.
version: 1
name: matmul
dtype: bf16
ops:
  - {op: matmul, name: gemv, m: 1, n: 8192, k: 8192}
  - {op: matmul, name: skinny, m: 64, n: 8192, k: 8192}
  - {op: matmul, name: deep, m: 64, n: 128, k: 65536}
  - {op: matmul, name: batched, batch: 64, m: 256, n: 256, k: 128}
  - {op: matmul, name: ragged, m: 1000, n: 3001, k: 777}
  - {op: matmul, name: square, m: 4096, n: 4096, k: 4096}
