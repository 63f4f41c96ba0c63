# DeepSeek-V3 and R1, and Kimi K2.
version: 1
extends: decoder
reads:
  n_routed_experts: num_experts
  num_experts_per_tok:
  moe_intermediate_size:
  n_shared_experts:
  first_k_dense_replace:
  moe_layer_freq: decoder_sparse_step
  kv_lora_rank:
  q_lora_rank:
  qk_nope_head_dim:
  qk_rope_head_dim:
  v_head_dim:
defaults:
  num_experts: 256
  num_experts_per_tok: 8
  moe_intermediate_size: 2048
  n_shared_experts: 1
  first_k_dense_replace: 3
  kv_lora_rank: 512
  q_lora_rank: 1536
aliases: [kimi_k2, kimi_k25, deepseek2]
config_defaults:
  num_hidden_layers: 61
  hidden_size: 7168
  intermediate_size: 18432
  num_attention_heads: 128
  vocab_size: 129280
  expert_layer_offset: 0
