# DeepSeek-V2.
version: 1
extends: deepseek_v3
defaults:
  num_experts: 64
  num_experts_per_tok: 6
  moe_intermediate_size: 1407
  n_shared_experts: 2
  first_k_dense_replace: 0
config_defaults:
  num_hidden_layers: 32
  hidden_size: 4096
  intermediate_size: 11008
  num_attention_heads: 32
  vocab_size: 102400
