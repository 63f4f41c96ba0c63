# Two branches that an NPU may overlap, and a sum over chips.
version: 1
dtype: bf16
overlap: true
ops:
  - {op: norm, name: input, m: 256, n: 1024}
  - {op: matmul, name: left, m: 256, n: 1024, k: 1024, after: [input], sparsity: "2:4"}
  - {op: softmax, name: right, m: 256, n: 2048, after: [input]}
  - {op: elementwise, name: join, m: 256, n: 1024, after: [left, right]}
  - {op: all_reduce, m: 256, n: 1024, chips: 4}
  - {op: all_gather, m: 256, n: 1024, chips: 4}
