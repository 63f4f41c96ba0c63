# Mamba.
version: 1
extends: decoder
aliases: [falcon_mamba]
reads:
  state_size:
  expand:
  intermediate_size: mamba_channels
  conv_kernel:
  time_step_rank:
  use_bias: mamba_proj_bias
  use_conv_bias:
defaults:
  num_attention_heads: 1
  tie_word_embeddings: true
  positions: none
  recurrence: mamba
  hybrid_override_pattern: M
config_defaults:
  num_hidden_layers: 32
  hidden_size: 768
  vocab_size: 50280
modules:
  layers: backbone.layers
  embedding: backbone.embeddings
  mixer_in: mixer.in_proj
  mixer_coefficients: mixer.x_proj
  mixer_step: mixer.dt_proj
  mixer_out: mixer.out_proj
