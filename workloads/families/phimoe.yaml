# Phi-3.5-MoE.
version: 1
extends: mixtral
reads:
  lm_head_bias:
defaults: {num_experts: 16, norm: layer}
config_defaults: {intermediate_size: 6400, vocab_size: 32064}
