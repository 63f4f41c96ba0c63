# The vision tower of CLIP, without its projection.
version: 1
extends: vit
defaults: {patch_size: 32, patch_bias: false, embedding_norm: true, head: none}
modules:
  layers: vision_model.encoder.layers
  query: self_attn.q_proj
  key: self_attn.k_proj
  value: self_attn.v_proj
  attention_out: self_attn.out_proj
  up: mlp.fc1
  down: mlp.fc2
