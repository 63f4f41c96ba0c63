# DeepSeek-V3.2, whose indexer picks each query's keys.
version: 1
extends: deepseek_v3
aliases: [deepseek32]
reads:
  index_topk:
  index_n_heads:
  index_head_dim:
switches:
  index_topk_freq: {1: {}}
defaults: {index_topk: 2048}
