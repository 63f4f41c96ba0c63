# The shapes of the text decoder of Llama 4 Scout; its experts and its chunks are the family's defaults.
version: 1
model_type: llama4
num_hidden_layers: 48
hidden_size: 5120
num_attention_heads: 40
vocab_size: 202048
