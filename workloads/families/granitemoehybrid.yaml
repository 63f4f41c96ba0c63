# Granite 4: Mamba-2 with some layers of attention. Without experts, the shared block is the dense one.
version: 1
extends: granitemoe
aliases: [granitehybrid]
reads:
  intermediate_size: moe_intermediate_size
  shared_intermediate_size: [intermediate_size, shared_expert_intermediate_size]
  layer_types:
  mamba_expand: expand
  mamba_n_heads: state_heads
  mamba_d_head: state_head_dim
  mamba_n_groups: n_groups
  mamba_d_state: state_size
  mamba_d_conv: conv_kernel
  mamba_conv_bias: use_conv_bias
  mamba_proj_bias:
switches:
  position_embedding_type: {rope: {positions: rotary}, nope: {positions: none}}
  num_experts_per_tok: {0: {num_experts_per_tok: ~}, otherwise: {}}
defaults: {recurrence: mamba2, positions: none, state_size: 256, intermediate_size: 1024}
config_defaults:
  moe_intermediate_size: 11008
  shared_expert_intermediate_size: 1024
  state_heads: 128
  state_head_dim: auto
modules:
  mixer_in: mamba.in_proj
  mixer_out: mamba.out_proj
  gate: shared_mlp.input_linear
  up: shared_mlp.input_linear
  down: shared_mlp.output_linear
  shared_gate: shared_mlp.input_linear
  shared_up: shared_mlp.input_linear
  shared_down: shared_mlp.output_linear
