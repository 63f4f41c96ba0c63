# Every op, at sizes that `exact` and `verify` finish in a moment.
version: 1
dtype: bf16
ops:
  - {op: embedding, m: 16, vocabulary: 1000, hidden: 256}
  - {op: norm, m: 32, n: 512}
  - {op: layer_norm, m: 32, n: 384}
  - {op: matmul, name: gemv, m: 1, n: 512, k: 1024, weight_dtype: int4}
  - {op: matmul, name: ragged, m: 100, n: 130, k: 77, epilogue: gelu}
  - {op: matmul, name: deep, m: 16, n: 32, k: 8192}
  - {op: matmul, name: batched, batch: 6, m: 64, n: 64, k: 64, dtype: int8}
  - {op: rope, m: 8, n: 512}
  - {op: attention, name: prefill, heads: 4, kv_heads: 2, head_dim: 64, q_len: 96, kv_len: 96, causal: true}
  - {op: attention, name: decode, heads: 8, kv_heads: 2, head_dim: 64, q_len: 1, kv_len: 700, kv_dtype: int8}
  - {op: attention, name: unfused, heads: 2, head_dim: 64, q_len: 64, kv_len: 64, fused: false}
  - {op: softmax, m: 16, n: 1000, repeat: 3}
  - {op: ffn, name: ffn, m: 4, hidden: 256, intermediate: 512}
  - {op: ffn, name: fused_ffn, m: 1, hidden: 256, intermediate: 512, fused: true, weight_dtype: q4_k}
  - {op: swiglu, m: 4, n: 1024}
  - {op: elementwise, function: silu, m: 8, n: 2048}
  - {op: conv, name: strided, height: 28, width: 28, channels: 16, filters: 32, filter: 3, padding: 1, stride: 2}
  - {op: conv, name: depthwise, height: 14, width: 14, channels: 32, filters: 32, groups: 32, filter: 3}
  - {op: pool, height: 28, width: 28, channels: 32, filter: 2, stride: 2}
  - {op: causal_conv, batch: 2, tokens: 20, channels: 96}
  - {op: selective_scan, tokens: 20, channels: 96, state_size: 4}
  - {op: ssd, tokens: 40, heads: 4, head_dim: 16, state_size: 32, groups: 2}
  - {op: gated_delta, batch: 2, tokens: 1, heads: 4, key_heads: 2, head_dim: 32, kv_dtype: fp32}
  - {op: moe, m: 24, hidden: 128, intermediate: 64, experts: 8, top_k: 2, routing_skew: 1}
  - {op: indexer, heads: 4, head_dim: 32, q_len: 1, kv_len: 300}
