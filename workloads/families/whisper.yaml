# Whisper. Its encoder always takes 30 seconds of sound.
version: 1
extends: opt
reads:
  d_model: hidden_size
  encoder_layers:
  encoder_attention_heads:
  encoder_ffn_dim:
  decoder_layers: num_hidden_layers
  decoder_attention_heads: num_attention_heads
  decoder_ffn_dim: intermediate_size
  num_mel_bins:
  max_source_positions:
  max_target_positions: max_position_embeddings
defaults:
  num_hidden_layers: 4
  encoder_layers: 4
  hidden_size: 384
  intermediate_size: 1536
  num_attention_heads: 6
  vocab_size: 51865
  activation: gelu
  key_bias: false
  num_mel_bins: 80
  max_position_embeddings: 448
  spare_positions: 0
modules: {head: proj_out}
