# The shapes of NVIDIA's Nemotron 3 Nano 30B-A3B.
version: 1
model_type: nemotron_h
hidden_size: 2688
num_attention_heads: 32
vocab_size: 131072
num_key_value_heads: 2
hybrid_override_pattern: MEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEM*EMEMEMEM*EMEMEMEME
state_heads: 64
num_experts: 128
num_experts_per_tok: 6
moe_intermediate_size: 1856
shared_expert_intermediate_size: 3712
