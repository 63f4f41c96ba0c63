# Phi-3 and Phi-4.
version: 1
extends: decoder
reads:
  sliding_window:
config_defaults:
  num_hidden_layers: 32
  hidden_size: 3072
  intermediate_size: 8192
  num_attention_heads: 32
  vocab_size: 32064
modules:
  query: self_attn.qkv_proj
  key: self_attn.qkv_proj
  value: self_attn.qkv_proj
  gate: mlp.gate_up_proj
  up: mlp.gate_up_proj
