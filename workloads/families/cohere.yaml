# Command R, whose attention and feed-forward block take the same input.
version: 1
extends: decoder
aliases: [command-r]
reads:
  use_qk_norm: head_norms
defaults: {tie_word_embeddings: true, norm: layer, norm_bias: false, shared_norm: true, head_norm_gains: own}
config_defaults:
  num_hidden_layers: 40
  hidden_size: 8192
  intermediate_size: 22528
  num_attention_heads: 64
  vocab_size: 256000
