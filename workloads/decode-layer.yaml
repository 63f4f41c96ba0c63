# One layer of Llama-3-8B decodes one token over 1,023 cached ones: 436 MB of weights.
version: 1
name: decode-layer
dtype: bf16
ops:
  - {op: norm, name: attention_norm, n: 4096}
  - {op: matmul, name: qkv, m: 1, n: 6144, k: 4096}
  - {op: rope, name: rope, n: 5120}
  - {op: attention, name: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 1024, causal: true}
  - {op: matmul, name: attention_out, m: 1, n: 4096, k: 4096}
  - {op: elementwise, name: attention_add, n: 4096}
  - {op: norm, name: ffn_norm, n: 4096}
  - {op: ffn, name: ffn, m: 1, hidden: 4096, intermediate: 14336}
  - {op: elementwise, name: ffn_add, n: 4096}
