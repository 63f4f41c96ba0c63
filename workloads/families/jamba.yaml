# Jamba: Mamba with some layers of attention, and experts.
version: 1
extends: decoder
reads:
  attn_layer_period:
  attn_layer_offset:
  expert_layer_period: decoder_sparse_step
  expert_layer_offset:
  num_experts:
  num_experts_per_tok:
  mamba_d_state: state_size
  mamba_d_conv: conv_kernel
  mamba_expand: expand
  mamba_dt_rank: time_step_rank
  mamba_conv_bias: use_conv_bias
  mamba_proj_bias:
switches:
  num_experts: {1: {num_experts: 0}, otherwise: {}}
defaults:
  num_key_value_heads: 8
  positions: none
  recurrence: mamba
  coefficient_norms: true
  attn_layer_period: 8
  attn_layer_offset: 4
  num_experts: 16
  decoder_sparse_step: 2
  expert_layer_offset: 1
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 14336
  num_attention_heads: 32
  vocab_size: 65536
modules:
  mixer_in: mamba.in_proj
  mixer_coefficients: mamba.x_proj
  mixer_step: mamba.dt_proj
  mixer_out: mamba.out_proj
  gate: feed_forward.gate_proj
  up: feed_forward.up_proj
  down: feed_forward.down_proj
  expert_gate: feed_forward.experts.0.gate_proj
  expert_up: feed_forward.experts.0.up_proj
  expert_down: feed_forward.experts.0.down_proj
