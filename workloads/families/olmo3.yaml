# Olmo 3.
version: 1
extends: olmo2
reads:
  sliding_window:
  layer_types:
defaults: {sliding_window: 4096, sliding_window_pattern: 4}
