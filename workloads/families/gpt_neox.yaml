# GPT-NeoX and Pythia. A parallel residual changes no op.
version: 1
extends: decoder
aliases: [gptneox]
reads:
  rotary_pct: partial_rotary_factor
defaults: {activation: gelu, norm: layer, attention_bias: true, mlp_bias: true, partial_rotary_factor: 0.25}
config_defaults:
  num_hidden_layers: 44
  hidden_size: 6144
  intermediate_size: 24576
  num_attention_heads: 64
  vocab_size: 50432
modules:
  layers: gpt_neox.layers
  query: attention.query_key_value
  key: attention.query_key_value
  value: attention.query_key_value
  attention_out: attention.dense
  up: mlp.dense_h_to_4h
  down: mlp.dense_4h_to_h
  head: embed_out
