# GLM-4.5 to 4.7.
version: 1
extends: decoder
aliases: [glm4moe, glm4v_moe]
reads:
  attention_bias: qkv_bias
  use_qk_norm: head_norms
  partial_rotary_factor:
  n_routed_experts: num_experts
  num_experts_per_tok:
  moe_intermediate_size:
  n_shared_experts:
  first_k_dense_replace:
defaults:
  num_key_value_heads: 8
  partial_rotary_factor: 0.5
  num_experts: 128
  num_experts_per_tok: 8
  moe_intermediate_size: 1408
  n_shared_experts: 1
  first_k_dense_replace: 1
config_defaults:
  num_hidden_layers: 46
  hidden_size: 4096
  intermediate_size: 10944
  num_attention_heads: 96
  vocab_size: 151552
