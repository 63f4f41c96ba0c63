# The shapes of Mistral AI's Mistral 7B v0.2: a Llama with grouped heads and no sliding window.
version: 1
model_type: llama
num_hidden_layers: 32
hidden_size: 4096
intermediate_size: 14336
num_attention_heads: 32
num_key_value_heads: 8
vocab_size: 32000
