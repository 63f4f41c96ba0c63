# A decoder like Llama, of no size. The other families extend this file; docs/families.md has the format.
version: 1
reads:
  num_hidden_layers:
  hidden_size:
  intermediate_size:
  num_attention_heads:
  num_key_value_heads:
  head_dim:
  vocab_size:
  tie_word_embeddings:
  attention_bias:
  mlp_bias:
  quantization_config:
modules:
  layers: model.layers
  embedding: model.embed_tokens
  head: lm_head
  query: self_attn.q_proj
  key: self_attn.k_proj
  value: self_attn.v_proj
  attention_out: self_attn.o_proj
  query_down: self_attn.q_a_proj
  query_up: self_attn.q_b_proj
  kv_down: self_attn.kv_a_proj_with_mqa
  kv_up: self_attn.kv_b_proj
  index_query: self_attn.indexer.wq_b
  index_key: self_attn.indexer.wk
  gate: mlp.gate_proj
  up: mlp.up_proj
  down: mlp.down_proj
  expert_gate: [mlp.experts.0.gate_proj, mlp.experts.gate_up_proj]
  expert_up: [mlp.experts.0.up_proj, mlp.experts.gate_up_proj]
  expert_down: [mlp.experts.0.down_proj, mlp.experts.down_proj]
  shared_gate: [mlp.shared_experts.gate_proj, mlp.shared_expert.gate_proj]
  shared_up: [mlp.shared_experts.up_proj, mlp.shared_expert.up_proj]
  shared_down: [mlp.shared_experts.down_proj, mlp.shared_expert.down_proj]
