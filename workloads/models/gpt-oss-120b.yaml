# The shapes of OpenAI's gpt-oss-120b, with its experts in mxfp4, as it ships.
version: 1
model_type: gpt_oss
num_hidden_layers: 36
hidden_size: 2880
intermediate_size: 2880
num_attention_heads: 64
vocab_size: 201088
quantization_config: {quant_method: mxfp4}
