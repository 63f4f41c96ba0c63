# The shapes of Meta's Llama 3.1 8B, which Llama 3 8B shares.
version: 1
model_type: llama
num_hidden_layers: 32
hidden_size: 4096
intermediate_size: 14336
num_attention_heads: 32
num_key_value_heads: 8
vocab_size: 128256
