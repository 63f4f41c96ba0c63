# Llama, and Granite, whose multipliers take no time.
version: 1
extends: decoder
aliases: [granite, llava]
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 11008
  num_attention_heads: 32
  vocab_size: 32000
