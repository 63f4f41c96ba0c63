# vLLM's V1 engine, 0.10 to 0.19, with its defaults on a GPU of 80 GB.
# "fitted" is to the even rows of its dense serving tables on the H100.
version: 1
stack:
  sampling_overhead: 999.9 us   # fitted
  sequence_overhead: 55.6 us    # fitted
  request_overhead: 0.0 us      # fitted
  step_preparation: 1 ms        # estimate
serving:
  max_sequences: 1024
  max_step_tokens: 8192
  async_scheduling: true
  max_graph_tokens: 512
  collectives: vllm
