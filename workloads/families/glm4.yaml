# GLM-4-0414.
version: 1
extends: decoder
reads:
  attention_bias: qkv_bias
  partial_rotary_factor:
defaults: {num_key_value_heads: 2, head_dim: 128, qkv_bias: true, output_norms: true, partial_rotary_factor: 0.5}
config_defaults:
  num_hidden_layers: 40
  hidden_size: 4096
  intermediate_size: 13696
  num_attention_heads: 32
  vocab_size: 151552
modules: {gate: mlp.gate_up_proj, up: mlp.gate_up_proj}
