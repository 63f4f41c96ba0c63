# Gemma 2.
version: 1
extends: decoder
reads:
  sliding_window:
  layer_types:
defaults:
  num_hidden_layers: 26
  hidden_size: 2304
  intermediate_size: 9216
  num_attention_heads: 8
  num_key_value_heads: 4
  head_dim: 256
  vocab_size: 256000
  tie_word_embeddings: true
  output_norms: true
  sliding_window: 4096
  sliding_window_pattern: 2
