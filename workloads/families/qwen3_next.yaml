# Qwen3-Next.
version: 1
extends: qwen3_5_moe
aliases: [qwen3next]
defaults: {num_experts: 512, num_experts_per_tok: 10}
config_defaults: {num_hidden_layers: 48, intermediate_size: 5632, vocab_size: 151936}
