# Qwen3.5 with experts.
version: 1
extends: qwen3_5
aliases: [qwen35moe]
reads:
  num_experts:
  num_experts_per_tok:
  moe_intermediate_size:
  shared_expert_intermediate_size:
  decoder_sparse_step:
  mlp_only_layers:
defaults:
  num_key_value_heads: 2
  num_experts: 256
  num_experts_per_tok: 8
  moe_intermediate_size: 512
  shared_expert_intermediate_size: 512
  shared_expert_gate: true
config_defaults: {num_hidden_layers: 40, hidden_size: 2048}
