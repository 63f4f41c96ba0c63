# Attention in prefill and in decoding, with and without grouped heads.
version: 1
name: attention
dtype: bf16
ops:
  - {op: attention, name: prefill, heads: 32, kv_heads: 8, head_dim: 128, q_len: 2048, kv_len: 2048, causal: true}
  - {op: attention, name: encoder, batch: 8, heads: 12, head_dim: 64, q_len: 512, kv_len: 512}
  - {op: attention, name: decode, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 4096, causal: true}
  - {op: attention, name: decode_batch, batch: 32, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 4096, causal: true}
  - {op: attention, name: decode_one_head, heads: 32, kv_heads: 1, head_dim: 128, q_len: 1, kv_len: 65536, causal: true}
