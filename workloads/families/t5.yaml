# T5 and Flan-T5.
version: 1
extends: decoder
aliases: [t5encoder]
reads:
  d_model: hidden_size
  d_kv: head_dim
  d_ff: intermediate_size
  num_heads: num_attention_heads
  num_layers: [encoder_layers, num_hidden_layers]
  num_decoder_layers: num_hidden_layers
  relative_attention_num_buckets:
switches:
  feed_forward_proj:
    relu: {activation: relu}
    gelu: {activation: gelu}
    gated-gelu: {activation: gated}
    gated-silu: {activation: gated}
defaults:
  encoder_layers: 6
  head_dim: 64
  tie_word_embeddings: true
  activation: relu
  positions: relative
config_defaults:
  num_hidden_layers: 6
  hidden_size: 512
  intermediate_size: 2048
  num_attention_heads: 8
  vocab_size: 32128
modules:
  layers: decoder.block
  embedding: shared
  query: layer.0.SelfAttention.q
  key: layer.0.SelfAttention.k
  value: layer.0.SelfAttention.v
  attention_out: layer.0.SelfAttention.o
  gate: layer.2.DenseReluDense.wi_0
  up: [layer.2.DenseReluDense.wi, layer.2.DenseReluDense.wi_1]
  down: layer.2.DenseReluDense.wo
