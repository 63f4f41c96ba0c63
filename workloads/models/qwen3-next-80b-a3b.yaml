# The shapes of Qwen3-Next-80B-A3B; its experts and its DeltaNet are the family's defaults.
version: 1
model_type: qwen3_next
num_hidden_layers: 48
hidden_size: 2048
num_attention_heads: 16
vocab_size: 151936
