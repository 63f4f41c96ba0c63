# OLMoE.
version: 1
extends: decoder
reads:
  num_experts:
  num_experts_per_tok:
defaults: {head_norms: true, head_norm_gains: own, num_experts: 64, num_experts_per_tok: 8}
config_defaults:
  num_hidden_layers: 16
  hidden_size: 2048
  intermediate_size: 2048
  num_attention_heads: 16
  vocab_size: 50304
