# Falcon, from 1B to 180B.
version: 1
extends: decoder
reads:
  n_embed: hidden_size
  ffn_hidden_size: intermediate_size
  num_kv_heads: num_key_value_heads
  bias: [attention_bias, mlp_bias]
switches:
  alibi: {true: {positions: alibi}, false: {}}
  new_decoder_architecture:
    true:
      switches:
        num_ln_in_parallel_attn: {1: {shared_norm: true}, 2: {}}
    false:
      switches:
        multi_query: {true: {num_key_value_heads: 1}, false: {num_key_value_heads: ~}}
        parallel_attn: {true: {shared_norm: true}, false: {}}
defaults:
  tie_word_embeddings: true
  activation: gelu
  norm: layer
  new_decoder_architecture: false
  multi_query: true
  parallel_attn: true
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4544
  num_attention_heads: 71
  vocab_size: 65024
modules:
  layers: transformer.h
  query: self_attention.query_key_value
  key: self_attention.query_key_value
  value: self_attention.query_key_value
  attention_out: self_attention.dense
  up: mlp.dense_h_to_4h
  down: mlp.dense_4h_to_h
