# mT5. Its published checkpoints have a head of their own, though Transformers 5 ties it.
version: 1
extends: t5
defaults: {encoder_layers: 8, tie_word_embeddings: false, feed_forward_proj: gated-gelu}
config_defaults:
  num_hidden_layers: 8
  intermediate_size: 1024
  num_attention_heads: 6
  vocab_size: 250112
