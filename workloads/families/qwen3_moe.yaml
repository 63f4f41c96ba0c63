# Qwen3 with experts.
version: 1
extends: decoder
reads:
  sliding_window:
  use_sliding_window:
  num_local_experts: num_experts
  num_experts:
  num_experts_per_tok:
  moe_intermediate_size:
  decoder_sparse_step:
  mlp_only_layers:
defaults:
  head_norms: true
  num_key_value_heads: 4
  sliding_window: 4096
  use_sliding_window: false
  num_experts: 128
  num_experts_per_tok: 8
  moe_intermediate_size: 768
aliases: [qwen3_vl_moe, qwen3moe, qwen3vlmoe]
config_defaults:
  num_hidden_layers: 24
  hidden_size: 2048
  intermediate_size: 6144
  num_attention_heads: 32
  vocab_size: 151936
