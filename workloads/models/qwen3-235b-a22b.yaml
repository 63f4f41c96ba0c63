# The shapes of Qwen3-235B-A22B.
version: 1
model_type: qwen3_moe
num_hidden_layers: 94
hidden_size: 4096
num_attention_heads: 64
vocab_size: 151936
head_dim: 128
moe_intermediate_size: 1536
