# Qwen3.
version: 1
extends: qwen2
defaults: {qkv_bias: false, head_norms: true, head_dim: 128}
aliases: [qwen3_vl, qwen3vl]
