# Falcon-H1, whose layers have attention and Mamba-2 side by side.
version: 1
extends: decoder
aliases: [falcon-h1]
reads:
  mamba_expand: expand
  mamba_d_ssm: mamba_channels
  mamba_n_heads: state_heads
  mamba_d_head: state_head_dim
  mamba_n_groups: n_groups
  mamba_d_state: state_size
  mamba_d_conv: conv_kernel
  mamba_conv_bias: use_conv_bias
  mamba_proj_bias:
  mamba_rms_norm: scan_norm
defaults: {num_key_value_heads: 8, recurrence: mamba2, parallel_recurrence: true, scan_norm: false, state_size: 256}
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 14336
  num_attention_heads: 32
  vocab_size: 128000
  state_heads: 128
  state_head_dim: auto
  mamba_channels: 1024
modules:
  mixer_in: mamba.in_proj
  mixer_out: mamba.out_proj
  gate: feed_forward.gate_proj
  up: feed_forward.up_proj
  down: feed_forward.down_proj
