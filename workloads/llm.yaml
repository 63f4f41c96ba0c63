# Llama-3.1-8B answers one prompt.
version: 1
name: llm
llm:
  model: llama-3.1-8b
  batch: 1
  prompt_tokens: 2048
  output_tokens: 128
