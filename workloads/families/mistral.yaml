# Mistral.
version: 1
extends: decoder
reads:
  sliding_window:
  layer_types:
defaults: {sliding_window: 4096, num_key_value_heads: 8}
aliases: [ministral, mistral3]
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 14336
  num_attention_heads: 32
  vocab_size: 32000
