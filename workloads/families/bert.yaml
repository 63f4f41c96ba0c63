# BERT and XLM-RoBERTa, with the pooler.
version: 1
extends: gpt2
reads:
  type_vocab_size:
defaults:
  intermediate_size: 3072
  vocab_size: 30522
  max_position_embeddings: 512
  type_vocab_size: 2
  encoder: true
  embedding_norm: true
  final_norm: false
aliases: [xlm-roberta]
modules:
  layers: encoder.layer
  head: pooler.dense
  query: attention.self.query
  key: attention.self.key
  value: attention.self.value
  attention_out: attention.output.dense
  up: intermediate.dense
  down: output.dense
