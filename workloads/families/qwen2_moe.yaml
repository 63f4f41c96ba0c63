# Qwen1.5-MoE and Qwen2 with experts.
version: 1
extends: qwen2
aliases: [qwen2moe]
reads:
  qkv_bias:
  max_window_layers: sliding_layers_end
  num_experts:
  num_experts_per_tok:
  moe_intermediate_size:
  shared_expert_intermediate_size:
  decoder_sparse_step:
  mlp_only_layers:
defaults:
  max_window_layers: 0
  sliding_layers_end: 28
  sliding_window_pattern: 2
  num_key_value_heads: 16
  num_experts: 60
  num_experts_per_tok: 4
  moe_intermediate_size: 1408
  shared_expert_intermediate_size: 5632
  shared_expert_gate: true
config_defaults:
  num_hidden_layers: 24
  hidden_size: 2048
  intermediate_size: 5632
  num_attention_heads: 16
