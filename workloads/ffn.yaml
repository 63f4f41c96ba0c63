# A small model's feed-forward block, for `xsim dispatch cpu ffn --question fusion --vary m=1..64`.
version: 1
dtype: fp32
ops:
  - {op: ffn, name: ffn, m: 1, hidden: 1536, intermediate: 8960, weight_dtype: q4_k}
