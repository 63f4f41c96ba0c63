# A model small enough for a fused layer to pay: `xsim dispatch a100 tiny-llm --vary batch=1..64`.
version: 1
llm:
  model: {num_hidden_layers: 4, hidden_size: 128, intermediate_size: 256, num_attention_heads: 4, vocab_size: 1000}
  prompt_tokens: 8
  output_tokens: 16
