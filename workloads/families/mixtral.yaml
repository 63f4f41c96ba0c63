# Mixtral.
version: 1
extends: decoder
reads:
  sliding_window:
  num_local_experts: num_experts
  num_experts:
  num_experts_per_tok:
defaults: {num_experts: 8, num_key_value_heads: 8}
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 14336
  num_attention_heads: 32
  vocab_size: 32000
modules:
  expert_gate: [block_sparse_moe.experts.0.w1, mlp.experts.gate_up_proj]
  expert_up: [block_sparse_moe.experts.0.w3, mlp.experts.gate_up_proj]
  expert_down: [block_sparse_moe.experts.0.w2, mlp.experts.down_proj]
