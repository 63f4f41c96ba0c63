# MiniMax-M2.
version: 1
extends: mixtral
aliases: [minimax-m2]
reads:
  use_qk_norm: head_norms
defaults:
  head_dim: 128
  head_norms: true
  head_norm_gains: own
  partial_rotary_factor: 0.5
  num_experts: 256
  num_experts_per_tok: 8
config_defaults:
  num_hidden_layers: 62
  hidden_size: 3072
  intermediate_size: 1536
  num_attention_heads: 48
  vocab_size: 200064
