# OPT.
version: 1
extends: gpt2
reads:
  ffn_dim: intermediate_size
  word_embed_proj_dim:
  enable_bias: [attention_bias, mlp_bias]
  do_layer_norm_before: final_norm
defaults: {vocab_size: 50272, activation: relu, max_position_embeddings: 2048, spare_positions: 2}
config_defaults: {intermediate_size: 3072}
modules:
  layers: model.decoder.layers
  query: self_attn.q_proj
  key: self_attn.k_proj
  value: self_attn.v_proj
  attention_out: self_attn.out_proj
  up: fc1
  down: fc2
