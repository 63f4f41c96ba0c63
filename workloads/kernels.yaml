# What `xsim kernels` runs by default: every native kernel, on tensors from the size of the first
# cache to several times the last. Ops without `threads` take as many as pay.
name: kernels
dtype: fp32
ops:
  # Matmuls
  - {name: matmul_fp32_32, op: matmul, m: 32, n: 32, k: 32, threads: 1}
  - {name: matmul_fp32_64, op: matmul, m: 64, n: 64, k: 64, threads: 1}
  - {name: matmul_fp32_128, op: matmul, m: 128, n: 128, k: 128, threads: 1}
  - {name: matmul_fp32_256, op: matmul, m: 256, n: 256, k: 256, threads: 1}
  - {name: matmul_fp32_512, op: matmul, m: 512, n: 512, k: 512, threads: 1}
  - {name: matmul_fp32_1024_all, op: matmul, m: 1024, n: 1024, k: 1024}
  - {name: matmul_fp32_100x300x700, op: matmul, m: 100, n: 300, k: 700, threads: 1}
  - {name: matmul_fp32_32x2048x2048, op: matmul, m: 32, n: 2048, k: 2048, threads: 1}
  - {name: matmul_fp32_4x1024x1024, op: matmul, m: 4, n: 1024, k: 1024, threads: 1}
  - {name: matmul_fp32_2048x64x512_all, op: matmul, m: 2048, n: 64, k: 512}
  - {name: matmul_fp32_64_x32, op: matmul, m: 64, n: 64, k: 64, batch: 32, threads: 1}
  - {name: matmul_fp32_256x512x256_gelu, op: matmul, m: 256, n: 512, k: 256, epilogue: gelu, threads: 1}
  - {name: matmul_fp32_256x512x256_bias, op: matmul, m: 256, n: 512, k: 256, epilogue: bias, fused: false, threads: 1}
  - {name: matmul_fp32_512_lib, op: matmul, m: 512, n: 512, k: 512, strategy: library, threads: 1}
  - {name: matmul_fp32_16x256x256_inline, op: matmul, m: 16, n: 256, k: 256, strategy: inline, threads: 1}
  - {name: matmul_bf16_64, op: matmul, m: 64, n: 64, k: 64, dtype: bf16, threads: 1}
  - {name: matmul_bf16_192, op: matmul, m: 192, n: 192, k: 192, dtype: bf16, threads: 1}
  - {name: matmul_bf16_512, op: matmul, m: 512, n: 512, k: 512, dtype: bf16, threads: 1}
  - {name: matmul_bf16_768_all, op: matmul, m: 768, n: 768, k: 768, dtype: bf16}
  - {name: matmul_bf16_48x2048x1024, op: matmul, m: 48, n: 2048, k: 1024, dtype: bf16, threads: 1}
  - {name: matmul_bf16_4x2048x2048, op: matmul, m: 4, n: 2048, k: 2048, dtype: bf16, threads: 1}
  - {name: matmul_int8_64, op: matmul, m: 64, n: 64, k: 64, dtype: int8, threads: 1}
  - {name: matmul_int8_192, op: matmul, m: 192, n: 192, k: 192, dtype: int8, threads: 1}
  - {name: matmul_int8_512, op: matmul, m: 512, n: 512, k: 512, dtype: int8, threads: 1}
  - {name: matmul_int8_768_all, op: matmul, m: 768, n: 768, k: 768, dtype: int8}
  - {name: matmul_int8_48x2048x1024, op: matmul, m: 48, n: 2048, k: 1024, dtype: int8, threads: 1}
  - {name: matmul_int8_4x2048x2048, op: matmul, m: 4, n: 2048, k: 2048, dtype: int8, threads: 1}
  # Matrix times vector
  - {name: gemv_fp32_32x128, op: matmul, m: 1, n: 32, k: 128, threads: 1}
  - {name: gemv_fp32_256x256, op: matmul, m: 1, n: 256, k: 256, threads: 1}
  - {name: gemv_fp32_1024x1024, op: matmul, m: 1, n: 1024, k: 1024, threads: 1}
  - {name: gemv_fp32_8192x4096, op: matmul, m: 1, n: 8192, k: 4096, threads: 1}
  - {name: gemv_fp32_8192x8192_all, op: matmul, m: 1, n: 8192, k: 8192}
  - {name: gemv_bf16_256x512, op: matmul, m: 1, n: 256, k: 512, dtype: bf16, threads: 1}
  - {name: gemv_bf16_2048x1536, op: matmul, m: 1, n: 2048, k: 1536, dtype: bf16, threads: 1}
  - {name: gemv_bf16_16384x4096_all, op: matmul, m: 1, n: 16384, k: 4096, dtype: bf16}
  - {name: gemv_int8_256x1024, op: matmul, m: 1, n: 256, k: 1024, dtype: int8, threads: 1}
  - {name: gemv_int8_2048x2048, op: matmul, m: 1, n: 2048, k: 2048, dtype: int8, threads: 1}
  - {name: gemv_int8_32768x4096_all, op: matmul, m: 1, n: 32768, k: 4096, dtype: int8}
  - {name: gemv_q4_k_64x512, op: matmul, m: 1, n: 64, k: 512, weight_dtype: q4_k, threads: 1}
  - {name: gemv_q4_k_512x1024, op: matmul, m: 1, n: 512, k: 1024, weight_dtype: q4_k, threads: 1}
  - {name: gemv_q4_k_4096x1536, op: matmul, m: 1, n: 4096, k: 1536, weight_dtype: q4_k, threads: 1}
  - {name: gemv_q4_k_4096x4096_all, op: matmul, m: 1, n: 4096, k: 4096, weight_dtype: q4_k}
  - {name: gemv_q4_k_65536x4096, op: matmul, m: 1, n: 65536, k: 4096, weight_dtype: q4_k, threads: 1}
  - {name: gemv_q4_k_65536x4096_all, op: matmul, m: 1, n: 65536, k: 4096, weight_dtype: q4_k}
  - {name: matmul_q4_k_8x2048x2048, op: matmul, m: 8, n: 2048, k: 2048, weight_dtype: q4_k, threads: 1}
  # SwiGLU FFNs
  - {name: ffn_q4_k_1x256_fused, op: ffn, m: 1, hidden: 256, intermediate: 768, fused: true, weight_dtype: q4_k, threads: 1}
  - {name: ffn_q4_k_1x256_unfused, op: ffn, m: 1, hidden: 256, intermediate: 768, fused: false, weight_dtype: q4_k, threads: 1}
  - {name: ffn_q4_k_1x1536_fused, op: ffn, m: 1, hidden: 1536, intermediate: 8960, fused: true, weight_dtype: q4_k, threads: 1}
  - {name: ffn_q4_k_1x1536_unfused, op: ffn, m: 1, hidden: 1536, intermediate: 8960, fused: false, weight_dtype: q4_k, threads: 1}
  - {name: ffn_q4_k_1x8192_fused_all, op: ffn, m: 1, hidden: 8192, intermediate: 28672, fused: true, weight_dtype: q4_k}
  - {name: ffn_q4_k_1x8192_unfused_all, op: ffn, m: 1, hidden: 8192, intermediate: 28672, fused: false, weight_dtype: q4_k}
  - {name: ffn_bf16_1x2048_fused_all, op: ffn, m: 1, hidden: 2048, intermediate: 8192, fused: true, dtype: bf16}
  - {name: ffn_bf16_1x2048_unfused_all, op: ffn, m: 1, hidden: 2048, intermediate: 8192, fused: false, dtype: bf16}
  - {name: ffn_fp32_64x512_fused, op: ffn, m: 64, hidden: 512, intermediate: 1536, fused: true, threads: 1}
  - {name: ffn_fp32_64x512_unfused, op: ffn, m: 64, hidden: 512, intermediate: 1536, fused: false, threads: 1}
  # Attention
  - {name: flash_fp32_2x32x32, op: attention, heads: 2, kv_heads: 2, head_dim: 64, q_len: 32, kv_len: 32, causal: true, threads: 1}
  - {name: flash_fp32_8x256x256, op: attention, heads: 8, kv_heads: 8, head_dim: 64, q_len: 256, kv_len: 256, causal: true, threads: 1}
  - {name: plain_fp32_8x256x256, op: attention, heads: 8, kv_heads: 8, head_dim: 64, q_len: 256, kv_len: 256, causal: true, fused: false, threads: 1}
  - {name: flash_bf16_8x512x512, op: attention, heads: 8, kv_heads: 2, head_dim: 128, q_len: 512, kv_len: 512, causal: true, dtype: bf16, threads: 1}
  - {name: flash_fp32_8x1024x1024_all, op: attention, heads: 8, kv_heads: 4, head_dim: 128, q_len: 1024, kv_len: 1024, causal: true}
  - {name: plain_fp32_8x1024x1024_all, op: attention, heads: 8, kv_heads: 4, head_dim: 128, q_len: 1024, kv_len: 1024, causal: true, fused: false}
  - {name: flash_fp32_4x1x128, op: attention, heads: 4, kv_heads: 4, head_dim: 64, q_len: 1, kv_len: 128, threads: 1}
  - {name: flash_fp32_12x1x2048, op: attention, heads: 12, kv_heads: 2, head_dim: 128, q_len: 1, kv_len: 2048, threads: 1}
  - {name: flash_bf16_32x1x1024, op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 1024, dtype: bf16, threads: 1}
  - {name: plain_bf16_32x1x1024, op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 1024, fused: false, dtype: bf16, threads: 1}
  - {name: flash_fp32_32x1x4096, op: attention, heads: 32, kv_heads: 32, head_dim: 128, q_len: 1, kv_len: 4096, threads: 1}
  - {name: flash_bf16_32x1x32768_all, op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 32768, dtype: bf16}
  # Functions of rows and of values
  - {name: softmax_fp32_2x1024, op: softmax, m: 2, n: 1024, threads: 1}
  - {name: softmax_fp32_32x1024, op: softmax, m: 32, n: 1024, threads: 1}
  - {name: softmax_bf16_256x4096, op: softmax, m: 256, n: 4096, dtype: bf16, threads: 1}
  - {name: softmax_fp32_4096x4096_all, op: softmax, m: 4096, n: 4096}
  - {name: norm_fp32_2x1024, op: norm, m: 2, n: 1024, threads: 1}
  - {name: norm_fp32_32x1024, op: norm, m: 32, n: 1024, threads: 1}
  - {name: norm_bf16_256x4096, op: norm, m: 256, n: 4096, dtype: bf16, threads: 1}
  - {name: norm_fp32_4096x4096_all, op: norm, m: 4096, n: 4096}
  - {name: add_fp32_2x1024, op: elementwise, function: add, m: 2, n: 1024, threads: 1}
  - {name: add_fp32_16x1024, op: elementwise, function: add, m: 16, n: 1024, threads: 1}
  - {name: add_fp32_4096x4096, op: elementwise, function: add, m: 4096, n: 4096, threads: 1}
  - {name: multiply_bf16_256x4096, op: elementwise, function: multiply, m: 256, n: 4096, dtype: bf16, threads: 1}
  - {name: relu_fp32_256x4096, op: elementwise, function: relu, m: 256, n: 4096, threads: 1}
  - {name: relu_fp32_4096x8192_all, op: elementwise, function: relu, m: 4096, n: 8192}
  - {name: silu_fp32_32x1024, op: elementwise, function: silu, m: 32, n: 1024, threads: 1}
  - {name: gelu_fp32_256x4096, op: elementwise, function: gelu, m: 256, n: 4096, threads: 1}
  - {name: swiglu_fp32_16x4096, op: swiglu, m: 16, n: 4096, threads: 1}
