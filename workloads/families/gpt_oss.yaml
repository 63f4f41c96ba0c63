# gpt-oss.
version: 1
extends: decoder
aliases: [gpt-oss]
reads:
  sliding_window:
  layer_types:
  num_local_experts: num_experts
  num_experts_per_tok:
defaults:
  num_key_value_heads: 8
  head_dim: 64
  attention_bias: true
  attention_sinks: true
  sliding_window: 128
  sliding_window_pattern: 2
  num_experts: 128
  num_experts_per_tok: 4
  expert_bias: true
config_defaults:
  num_hidden_layers: 36
  hidden_size: 2880
  intermediate_size: 2880
  num_attention_heads: 64
  vocab_size: 201088
