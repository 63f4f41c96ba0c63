# The Vision Transformer, with its pooler.
version: 1
extends: bert
reads:
  image_size:
  patch_size:
  num_channels:
defaults: {patch_size: 16, type_vocab_size: 0, embedding_norm: false, final_norm: true}
switches:
  qkv_bias: {true: {}}
modules:
  query: attention.attention.query
  key: attention.attention.key
  value: attention.attention.value
