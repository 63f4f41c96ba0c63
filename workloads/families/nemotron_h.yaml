# Nemotron-H and Nemotron 3, whose layers have one block each. Squared ReLU is timed as ReLU.
version: 1
extends: decoder
aliases: [nemotron_h_moe]
reads:
  hybrid_override_pattern:
  layers_block_type: hybrid_override_pattern
  attention_head_dim: head_dim
  sliding_window:
  ssm_state_size: state_size
  mamba_num_heads: state_heads
  mamba_head_dim: state_head_dim
  n_groups:
  mamba_n_groups: n_groups
  conv_kernel:
  mamba_d_conv: conv_kernel
  use_bias: mamba_proj_bias
  use_conv_bias:
  mamba_conv_bias: use_conv_bias
  mamba_ssm_cache_dtype: state_dtype
  n_routed_experts: num_experts
  num_experts_per_tok:
  moe_intermediate_size:
  moe_shared_expert_intermediate_size: shared_expert_intermediate_size
  moe_latent_size:
defaults:
  num_key_value_heads: 8
  head_dim: 128
  activation: relu
  positions: none
  recurrence: mamba2
  hybrid_override_pattern: M-M-M-M*-M-M-M-M-M*-M-M-M-M-M*-M-M-M-M-M*-M-M-M-M-M-
  state_size: 128
  state_heads: 128
  n_groups: 8
config_defaults:
  hidden_size: 4096
  intermediate_size: 21504
  num_attention_heads: 32
  vocab_size: 131072
  num_experts: 8
  moe_intermediate_size: 7688
  shared_expert_intermediate_size: 7688
modules:
  layers: backbone.layers
  embedding: backbone.embeddings
  query: mixer.q_proj
  key: mixer.k_proj
  value: mixer.v_proj
  attention_out: mixer.o_proj
  mixer_in: mixer.in_proj
  mixer_out: mixer.out_proj
  up: mixer.up_proj
  down: mixer.down_proj
  expert_up: mixer.experts.0.up_proj
  expert_down: mixer.experts.0.down_proj
  shared_up: mixer.shared_experts.up_proj
  shared_down: mixer.shared_experts.down_proj
  latent_in: mixer.fc1_latent_proj
  latent_out: mixer.fc2_latent_proj
