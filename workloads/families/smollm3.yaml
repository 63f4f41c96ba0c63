# SmolLM3.
version: 1
extends: decoder
reads:
  sliding_window:
  use_sliding_window:
  layer_types:
  no_rope_layers:
  no_rope_layer_interval:
defaults: {num_key_value_heads: 4, tie_word_embeddings: true, use_sliding_window: false, no_rope_layer_interval: 4}
config_defaults:
  num_hidden_layers: 36
  hidden_size: 2048
  intermediate_size: 11008
  num_attention_heads: 16
  vocab_size: 128256
