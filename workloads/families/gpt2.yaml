# GPT-2.
version: 1
extends: decoder
reads:
  n_layer: num_hidden_layers
  n_embd: hidden_size
  n_inner: intermediate_size
  n_head: num_attention_heads
  n_positions: max_position_embeddings
  max_position_embeddings:
defaults:
  num_hidden_layers: 12
  hidden_size: 768
  num_attention_heads: 12
  vocab_size: 50257
  tie_word_embeddings: true
  activation: gelu
  norm: layer
  attention_bias: true
  mlp_bias: true
  positions: learned
  max_position_embeddings: 1024
modules:
  layers: transformer.h
  query: attn.c_attn
  key: attn.c_attn
  value: attn.c_attn
  attention_out: attn.c_proj
  up: mlp.c_fc
  down: mlp.c_proj
