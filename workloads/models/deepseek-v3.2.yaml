# The shapes of DeepSeek-V3.2, in fp8, as it ships.
version: 1
model_type: deepseek_v32
num_hidden_layers: 61
hidden_size: 7168
intermediate_size: 18432
num_attention_heads: 128
vocab_size: 129280
quantization_config: {quant_method: fp8, weight_block_size: [128, 128]}
