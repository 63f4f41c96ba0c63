# Gemma 4. With experts, its dense block runs beside them, as a shared one does.
version: 1
extends: gemma2
reads:
  intermediate_size: [intermediate_size, shared_expert_intermediate_size]
  per_layer_config:
  use_bidirectional_attention:
  global_head_dim:
  num_global_key_value_heads:
  attention_k_eq_v:
  num_experts:
  top_k_experts: num_experts_per_tok
  moe_intermediate_size:
  expert_intermediate_size: moe_intermediate_size
  num_kv_shared_layers:
  use_double_wide_mlp:
  hidden_size_per_layer_input:
  vocab_size_per_layer_input:
switches:
  use_bidirectional_attention:
    all: {use_bidirectional_attention: true}
    vision: {use_bidirectional_attention: false}
    true: {}
    false: {}
  attention_k_eq_v: {true: {}, false: {num_global_key_value_heads: ~}}
  enable_moe_block: {true: {}, false: {num_experts: 0}}
defaults:
  num_hidden_layers: 30
  vocab_size: 262144
  global_head_dim: 512
  head_norms: true
  value_norms: true
  sliding_window: 512
  sliding_window_pattern: 6
  last_layer_full: true
  branch_norms: true
config_defaults:
  attention_k_eq_v: false
  enable_moe_block: false
  hidden_size_per_layer_input: 256
  vocab_size_per_layer_input: 262144
modules:
  expert_gate: [experts.0.gate_proj, experts.gate_up_proj]
  expert_up: [experts.0.up_proj, experts.gate_up_proj]
  expert_down: [experts.0.down_proj, experts.down_proj]
  shared_gate: mlp.gate_proj
  shared_up: mlp.up_proj
  shared_down: mlp.down_proj
