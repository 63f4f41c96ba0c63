# Qwen2 and Qwen2.5.
version: 1
extends: decoder
reads:
  sliding_window:
  use_sliding_window:
  max_window_layers:
  layer_types:
defaults: {qkv_bias: true, sliding_window: 4096, use_sliding_window: false, max_window_layers: 28}
aliases: [qwen2_vl, qwen2_5_vl, qwen2vl]
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 22016
  num_attention_heads: 32
  vocab_size: 151936
  num_key_value_heads: 32
