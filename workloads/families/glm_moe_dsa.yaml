# GLM-5.
version: 1
extends: deepseek_v32
aliases: [glm-dsa]
defaults: {q_lora_rank: 2048, qk_nope_head_dim: 192, v_head_dim: 256, index_n_heads: 32}
config_defaults:
  num_hidden_layers: 78
  hidden_size: 6144
  intermediate_size: 12288
  num_attention_heads: 64
  vocab_size: 154880
