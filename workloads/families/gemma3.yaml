# Gemma 3, without its vision tower.
version: 1
extends: gemma2
aliases: [gemma-embedding]
reads:
  use_bidirectional_attention:
  sliding_window_pattern:
  _sliding_window_pattern: sliding_window_pattern
defaults: {vocab_size: 262208, head_norms: true, sliding_window_pattern: 6}
