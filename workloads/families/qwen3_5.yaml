# Qwen3.5: three layers of gated DeltaNet to one of gated attention.
version: 1
extends: decoder
aliases: [qwen35]
reads:
  layer_types:
  full_attention_interval: attn_layer_period
  partial_rotary_factor:
  attn_output_gate:
  linear_conv_kernel_dim: conv_kernel
  linear_key_head_dim: state_size
  linear_value_head_dim: state_head_dim
  linear_num_key_heads: n_groups
  linear_num_value_heads: state_heads
  mamba_ssm_dtype: state_dtype
defaults:
  num_key_value_heads: 4
  head_dim: 256
  head_norms: true
  attn_output_gate: true
  partial_rotary_factor: 0.25
  recurrence: gated_delta
  attn_layer_period: 4
  state_size: 128
  state_head_dim: 128
  n_groups: 16
  state_heads: 32
  use_conv_bias: false
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 12288
  num_attention_heads: 16
  vocab_size: 248320
modules:
  mixer_in: [linear_attn.in_proj_qkv, linear_attn.in_proj_qkvz]
  mixer_gates: [linear_attn.in_proj_a, linear_attn.in_proj_ba]
  mixer_out: linear_attn.out_proj
