# The shapes of Meta's Llama 2 7B.
version: 1
model_type: llama
num_hidden_layers: 32
hidden_size: 4096
intermediate_size: 11008
num_attention_heads: 32
vocab_size: 32000
