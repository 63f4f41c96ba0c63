# For `xsim dispatch cpu chunk-attention --question attention --vary q_len=1..512`.
version: 1
dtype: fp32
ops:
  - {op: attention, name: attention, heads: 12, head_dim: 64, q_len: 1, kv_len: 512}
