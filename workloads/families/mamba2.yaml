# Mamba-2 and Codestral Mamba.
version: 1
extends: mamba
reads:
  intermediate_size:
  num_heads: state_heads
  head_dim: state_head_dim
  n_groups:
defaults: {recurrence: mamba2, tie_word_embeddings: false, state_size: 128, n_groups: 8}
config_defaults:
  num_hidden_layers: 64
  hidden_size: 4096
  vocab_size: 32768
