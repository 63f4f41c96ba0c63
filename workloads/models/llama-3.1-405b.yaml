# The shapes of Meta's Llama 3.1 405B.
version: 1
model_type: llama
num_hidden_layers: 126
hidden_size: 16384
intermediate_size: 53248
num_attention_heads: 128
num_key_value_heads: 8
vocab_size: 128256
