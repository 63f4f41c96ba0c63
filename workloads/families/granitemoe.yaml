# Granite with experts.
version: 1
extends: mixtral
defaults: {num_key_value_heads: ~}
config_defaults: {intermediate_size: 11008}
modules:
  expert_gate: block_sparse_moe.input_linear
  expert_up: block_sparse_moe.input_linear
  expert_down: block_sparse_moe.output_linear
