# RoBERTa, with the pooler.
version: 1
extends: bert
defaults: {vocab_size: 50265}
