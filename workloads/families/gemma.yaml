# The first Gemma.
version: 1
extends: decoder
defaults: {num_key_value_heads: 16, head_dim: 256, tie_word_embeddings: true}
config_defaults:
  num_hidden_layers: 28
  hidden_size: 3072
  intermediate_size: 24576
  num_attention_heads: 16
  vocab_size: 256000
