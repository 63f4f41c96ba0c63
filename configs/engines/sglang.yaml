# SGLang 0.5, with its defaults on a GPU of 80 GB.
# "fitted" is to the even rows of its dense serving table on the H100.
version: 1
stack:
  sampling_overhead: 384.9 us   # fitted
  sequence_overhead: 28.5 us    # fitted
  request_overhead: 10 ms       # estimate
  step_preparation: 1 ms        # estimate
serving:
  max_sequences: 2048
  max_step_tokens: 8192
  mixed_steps: false
  output_reserve: 0.3           # estimate: its own share falls from 0.7 while no request is retracted
  async_scheduling: true
  block_tokens: 1
  max_graph_tokens: 256
  collectives: vllm             # its all-reduce comes from vLLM's
