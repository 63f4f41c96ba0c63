# The shapes of Qwen3-32B.
version: 1
model_type: qwen3
num_hidden_layers: 64
hidden_size: 5120
intermediate_size: 25600
num_attention_heads: 64
vocab_size: 151936
num_key_value_heads: 8
