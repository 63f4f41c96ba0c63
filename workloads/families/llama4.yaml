# Llama 4. Every fourth layer sees all keys and does not rotate them; the others see a chunk.
version: 1
extends: decoder
reads:
  intermediate_size: moe_intermediate_size
  intermediate_size_mlp: intermediate_size
  num_local_experts: num_experts
  num_experts_per_tok:
  interleave_moe_layer_step: decoder_sparse_step
  attention_chunk_size:
  layer_types:
  no_rope_layers:
  no_rope_layer_interval: [no_rope_layer_interval, sliding_window_pattern]
  use_qk_norm: head_norms
defaults:
  intermediate_size: 16384
  num_key_value_heads: 8
  head_dim: 128
  head_norms: true
  head_norm_gains: none
  attention_chunk_size: 8192
  sliding_window_pattern: 4
  no_rope_layer_interval: 4
  num_experts: 16
  num_experts_per_tok: 1
  moe_intermediate_size: 8192
  n_shared_experts: 1
config_defaults:
  num_hidden_layers: 48
  hidden_size: 5120
  num_attention_heads: 40
  vocab_size: 202048
modules:
  gate: feed_forward.gate_proj
  up: feed_forward.up_proj
  down: feed_forward.down_proj
  expert_gate: [feed_forward.experts.0.gate_proj, feed_forward.experts.gate_up_proj]
  expert_up: [feed_forward.experts.0.up_proj, feed_forward.experts.gate_up_proj]
  expert_down: [feed_forward.experts.0.down_proj, feed_forward.experts.down_proj]
  shared_gate: feed_forward.shared_expert.gate_proj
  shared_up: feed_forward.shared_expert.up_proj
  shared_down: feed_forward.shared_expert.down_proj
