# OLMo 2, which norms what its blocks put out.
version: 1
extends: decoder
defaults: {input_norms: false, output_norms: true, head_norms: true, head_norm_gains: own}
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 11008
  num_attention_heads: 32
  vocab_size: 50304
