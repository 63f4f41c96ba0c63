# StarCoder2.
version: 1
extends: decoder
reads:
  sliding_window:
  use_bias: [attention_bias, mlp_bias]
defaults:
  num_key_value_heads: 2
  tie_word_embeddings: true
  activation: gelu
  norm: layer
  attention_bias: true
  mlp_bias: true
config_defaults:
  num_hidden_layers: 30
  hidden_size: 3072
  intermediate_size: 12288
  num_attention_heads: 24
  vocab_size: 49152
modules: {up: mlp.c_fc, down: mlp.c_proj}
