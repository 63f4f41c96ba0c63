# Command R7B and Command A, whose full layers do not rotate.
version: 1
extends: cohere
reads:
  sliding_window:
  layer_types:
  sliding_window_pattern: [sliding_window_pattern, no_rope_layer_interval]
defaults: {sliding_window: 4096, sliding_window_pattern: 4, no_rope_layer_interval: 4}
