# TensorRT-LLM 1.0 on PyTorch, with its defaults and padded graphs.
# "fitted" is to the even rows of its dense serving table on the H100.
version: 1
stack:
  sampling_overhead: 841.2 us   # fitted
  sequence_overhead: 24.0 us    # fitted
  request_overhead: 10 ms       # estimate
  step_preparation: 1 ms        # estimate
serving:
  max_sequences: 2048
  max_step_tokens: 8192
  chunked_prefill: false
  output_reserve: 1             # GUARANTEED_NO_EVICT
  async_scheduling: true
  memory_basis: free
  block_tokens: 32
  max_graph_tokens: 128
  collectives: trtllm
