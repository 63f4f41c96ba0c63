# The shapes of Meta's Llama 3.3 70B, which Llama 3 and 3.1 70B share.
version: 1
model_type: llama
num_hidden_layers: 80
hidden_size: 8192
intermediate_size: 28672
num_attention_heads: 64
num_key_value_heads: 8
vocab_size: 128256
