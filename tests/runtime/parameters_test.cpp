// Every declared parameter changes some result.

#include <set>
#include <sstream>

#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/report/report.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// `KEY=VALUE`, after any other settings that it needs: "topology=mesh; mesh_columns=1".
using Changes = std::vector<std::string>;
using Outcome = std::function<RunResult(const Sets&)>;

std::string printed(const RunResult& result) {
  std::ostringstream out;
  write_json(result, out);
  return out.str();
}

void check_effects(const std::vector<Parameter>& declared, const std::string& prefix,
                   const Changes& changes, const Outcome& outcome,
                   std::set<std::string> covered = {}) {
  std::map<Sets, std::string> baselines;
  for (const std::string& change : changes) {
    INFO(prefix << change);
    Sets sets;
    for (const std::string& part : split(change, ";"))
      sets.push_back(prefix + std::string(trim(part)));
    const std::string changed = printed(outcome(sets));
    covered.insert(sets.back().substr(prefix.size(), sets.back().find('=') - prefix.size()));
    sets.pop_back();
    if (!baselines.contains(sets)) baselines[sets] = printed(outcome(sets));
    CHECK((changed != baselines[sets]));
  }
  for (const Parameter& parameter : declared) {
    INFO(prefix << parameter.name << " has no case here");
    CHECK(covered.contains(parameter.name));
  }
}

const char* const probe_machine = R"(
clock: 1 GHz
components:
  array: {type: systolic, count: 4, rows: 16, cols: 16}
  vector: {type: simd, count: 4, width: 512 bit}
  buffer: {type: scratchpad, count: 4, size: 128 KiB, banks: 4, bank_width: 32 B}
  noc: {type: interconnect, link_width: 32 B}
  l2: {type: cache, count: 2, size: 32 KiB, mshrs: 16}
  dram: {type: ddr4}
)";

RunResult on_probe_machine(const Sets& sets) {
  return run(machine(probe_machine, sets), workload(R"(
ops:
  - {op: matmul, m: 100, n: 300, k: 200}
  - {op: matmul, m: 9000, n: 16, k: 32, sparsity: "2:4"}
  - {op: attention, heads: 4, kv_heads: 2, head_dim: 32, q_len: 90, kv_len: 300}
  - {op: elementwise, m: 33, n: 999}
  - {op: norm, m: 8, n: 1000}
)"));
}

void check_component(const char* type, const std::string& name, const Changes& changes,
                     const Outcome& outcome = on_probe_machine) {
  check_effects(find_component_type(type)->parameters, name + '.', changes, outcome);
}

TEST_CASE("every key of a machine has an effect") {
  check_effects(machine_parameters(), "",
                {"name=other", "clock=2GHz", "command_window=2", "leakage=1W", "tdp=1mW",
                 "tdp=1mW; throttles=true", "caveats=mind", "process=5nm", "nominal_clock=2GHz",
                 "clock=2GHz; nominal_voltage=0.9V", "clock=2GHz; threshold_voltage=0.2V",
                 "clock=100MHz; min_voltage=0.6V"},
                on_probe_machine,
                // The last four show in describe, calibrate, crossover and serve.
                {"stack", "components", "boost_clock", "free", "calibration", "chip_hour_price"});
  CHECK(component_type_names() == std::vector<std::string>{"systolic", "simd", "scratchpad",
                                                           "cache", "interconnect", "dram",
                                                           "ideal_memory", "link"});
}

TEST_CASE("every key of a stack has an effect", "[long]") {
  const Outcome outcome = [](Sets sets) {
    sets.insert(sets.begin(),
                {"stack=cuda-graph", "l2.size=128KiB", "l2.count=10", "dram.count=10"});
    const Machine gpu = machine("a100", sets);
    RunResult result = run(gpu, workload(R"(
ops:
  - {op: matmul, m: 64, n: 64, k: 4096, strategy: library}
  - {op: matmul, m: 64, n: 64, k: 4096, dtype: fp8}
  - {op: matmul, m: 2048, n: 2048, k: 32}
  - {op: matmul, m: 64, n: 64, k: 256, dtype: fp32}
  - {op: matmul, batch: 3, m: 40, n: 40, k: 64}
  - {op: conv, height: 9, width: 9, channels: 4, filters: 4, groups: 4, filter: 3}
  - {op: attention, heads: 4, kv_heads: 1, head_dim: 64, q_len: 40, kv_len: 40}
  - {op: attention, heads: 4, kv_heads: 1, head_dim: 64, q_len: 1, kv_len: 4000, kv_dtype: fp8}
  - {op: attention, heads: 1, head_dim: 64, q_len: 1, kv_len: 4000}
  - {op: attention, heads: 4, kv_heads: 1, head_dim: 96, value_dim: 64, latent: true, q_len: 1, kv_len: 99}
)"),
                           Fidelity::fast);
    result.total.time_s += run(gpu,
                               workload("llm", {"llm.num_hidden_layers=1", "llm.hidden_size=256",
                                                "llm.intermediate_size=256", "llm.vocab_size=64",
                                                "llm.prompt_tokens=1", "llm.output_tokens=1"}),
                               Fidelity::fast)
                               .total.time_s;
    return result;
  };
  Changes changes{"buffering=1",
                  "tiles=128x128",
                  "batched_tiles=128x128",
                  "prefill_tiles=128x128",
                  "decode_tiles=128x64",
                  "most_splits=1",
                  "quantised_splits=1",
                  "deepest_step=32B",
                  "attention_stages=1",
                  "score_instructions=9",
                  "cache_instructions=9",
                  "result_instructions=9",
                  "uses_matrix_units=false",
                  "fallback_dtype=tf32",
                  "most_key_splits=1",
                  "splits_keys=grouped_heads",
                  "packs_heads=false",
                  "most_packed_heads=2",
                  "most_resident=1",
                  "warm_caches=true",
                  "warm_caches=true; weight_copies=4",
                  "wide_outputs=true",
                  "adds_bias=true",
                  "fp8_passes=1",
                  "fp8_passes=1; fp8_row_blocks=true",
                  "fp8_passes=1; fp8_row_blocks=true; fp8_row_step=256",
                  "latent_tiles=128x32",
                  "most_packed_heads=2; dot_instructions=9",
                  "prefill_instructions=900",
                  "decode_instructions=900",
                  "unpack_instructions=9",
                  "operand_activity=0.5",
                  "fewest_packed_heads=8",
                  "depthwise_on_arrays=true",
                  "appends_kv=true",
                  "rotates_queries=true",
                  "fork_join=1us",
                  "step_preparation=1s",
                  "engine=vllm"};
  for (const char* overhead : {"launch", "block", "op", "attention", "quantised", "fp8", "library",
                               "step", "sampling", "sequence"})
    changes.push_back(fmt::format("{}_overhead=1us", overhead));
  const Changes of_collectives{"collectives=nccl",     "nccl_channels=1",   "drain_latency=1us",
                               "ll128_latency=1us",    "fence_latency=1us", "one_shot_buffer=0B",
                               "one_shot_piece=64KiB", "nccl_overhead=1us", "vllm_overhead=1us",
                               "trtllm_overhead=1us"};
  check_effects({}, "stack.", of_collectives, [](const Sets& sets) {
    return run(machine("extends: npu\ncomponents: {link: {topology: switch}}", sets), workload(R"(
ops:
  - {op: all_reduce, n: 9999, chips: 2}
  - {op: all_reduce, n: 9999, chips: 2, library: vllm}
  - {op: all_reduce, n: 9999, chips: 2, library: trtllm}
  - {op: all_gather, n: 9999, chips: 2, tiling: {protocol: ll128}}
  - {op: send_receive, n: 9999, chips: 2, library: nccl}
)"));
  });
  std::set<std::string> covered;
  for (const std::string& change : of_collectives) covered.insert(split(change, "=").front());
  check_effects({}, "stack.", {"fp4_passes=1"}, [](const Sets& sets) {
    return run(machine("npu", sets), one_op("op: matmul, m: 8, n: 64, k: 64, dtype: nvfp4"));
  });
  const Changes of_blackwell{"fp4_row_step=8192", "scale_instructions=9",
                             "groups_quantised_tiles=false", "interleaves_heads=true",
                             "prefill_resident=1"};
  check_effects({}, "stack.", of_blackwell, [](const Sets& sets) {
    return run(machine("b200", sets), workload(R"(
ops:
  - {op: matmul, m: 8, n: 64, k: 4096, dtype: nvfp4}
  - {op: matmul, m: 1024, n: 256, k: 128, dtype: fp8_block}
  - {op: matmul, m: 4096, n: 2048, k: 128, dtype: fp8}
  - {op: attention, heads: 100, head_dim: 64, q_len: 256, kv_len: 256, causal: true}
)"),
               Fidelity::fast);
  });
  for (const std::string& change : of_blackwell) covered.insert(split(change, "=").front());
  const Changes of_integers{"integer_overhead=1us", "gemv_rows=512", "fragment_instructions=9"};
  check_effects({}, "stack.", of_integers, [](const Sets& sets) {
    return run(machine("h100", sets), one_op("op: matmul, m: 256, n: 256, k: 256, dtype: int8"),
               Fidelity::fast);
  });
  for (const std::string& change : of_integers) covered.insert(split(change, "=").front());
  check_effects({}, "stack.", {"min_widening_rows=128"}, [](const Sets& sets) {
    return run(machine("h100", sets),
               one_op("op: matmul, m: 32, n: 8192, k: 1024, weight_dtype: int4"), Fidelity::fast);
  });
  covered.insert("min_widening_rows");
  const Changes of_a_cpu{"dot_rows=64", "pack_instructions=9", "row_instructions=99",
                         "widens_attention=true"};
  check_effects({}, "stack.", of_a_cpu, [](Sets sets) {
    sets.emplace_back("core.rates={bf16: 2}");
    return run(machine("cpu", sets), workload(R"(
ops:
  - {op: matmul, m: 40, n: 64, k: 64, threads: 1}
  - {op: attention, heads: 1, head_dim: 64, q_len: 40, kv_len: 40}
)"));
  });
  for (const std::string& change : of_a_cpu) covered.insert(split(change, "=").front());
  // power_limit_test.cpp covers `rest`.
  covered.insert({"fp4_passes", "rest"});
  // It shows in serve.
  covered.insert("request_overhead");
  check_effects(stack_parameters(), "stack.", changes, outcome, covered);
}

RunResult on_cpu(const Sets& sets) {
  return run(machine("cpu", sets), one_op("op: ffn, m: 40, hidden: 256, intermediate: 256"));
}

TEST_CASE("every key of a core's components has an effect", "[long]") {
  const Outcome with_few_banks = [](Sets sets) {
    sets.emplace_back("buffer.bank_width=4B");
    return on_probe_machine(sets);
  };
  check_component(
      "systolic", "array",
      {"count=2", "rows=8", "cols=8", "dataflow=os", "overlap_folds=true",
       "rates.bf16=2; rates={bf16: 0.5}", "accumulators=1", "dataflow=os; patch=64",
       "command_overhead=50 cycles", "call_cost=1us", "sparsity=any", "resumes_folds=true"},
      with_few_banks);
  const Changes of_a_cpu{"load_ports=1",       "store_ports=2", "load_latency=60 cycles",
                         "vectors_per_load=4", "issue_width=2", "window=4",
                         "registers=6",        "rates.bf16=0",  "command_overhead=50 cycles",
                         "load_queue=8"};
  std::set<std::string> covered;
  for (const std::string& change : of_a_cpu)
    covered.insert(change.substr(0, change.find_first_of("=.")));
  check_effects({}, "core.", of_a_cpu, on_cpu);
  const Changes of_loops{"exp_instructions=99",
                         "convert_instructions=9",
                         "reduction_overhead=99 cycles",
                         "dot_overhead=9",
                         "split_overhead=9",
                         "sum_instructions=99",
                         "block_instructions=99",
                         "block_product_instructions=99"};
  check_effects({}, "core.", of_loops, [](const Sets& sets) {
    return run(machine("cpu", sets), workload(R"(
ops:
  - {op: softmax, m: 4, n: 256, threads: 1}
  - {op: matmul, m: 1, n: 64, k: 100, threads: 1}
  - {op: matmul, m: 1, n: 64, k: 256, weight_dtype: q4_k, threads: 1}
)"));
  });
  for (const std::string& change : of_loops) covered.insert(split(change, "=").front());
  check_effects(
      find_component_type("simd")->parameters, "vector.",
      {"count=8", "width=128bit", "alus=1", "special_interval=8 cycles", "latency=20 cycles",
       "clock=500MHz", "functions=[exp]", "issue_share=1", "simt=true", "register_file=64KiB"},
      on_probe_machine, covered);
  check_component("scratchpad", "buffer",
                  {"count=2", "size=16KiB", "banks=1", "bank_width=8B", "ports=1",
                   "latency=50 cycles", "request_size=128B", "requests_in_flight=1"});
}

TEST_CASE("every key of a link and of an ideal memory has an effect") {
  check_component(
      "link", "link",
      {"bandwidth=1GB/s", "latency=9us", "topology=switch", "packet_payload=32B",
       "packet_header=64B", "core_bandwidth=1GB/s", "shape=4; topology=torus; shape=2x2",
       "adapter_bandwidth=1GB/s; node_size=2", "topology=switch; switch_size=2",
       "topology=switch; switch_size=2; uplink_bandwidth=1GB/s",
       "topology=switch; switch_size=2; uplink_latency=9us",
       "topology=switch; latency=90us; reduction_bandwidth=1TB/s",
       "node_size=2; adapter_bandwidth=1GB/s; adapter_bandwidth=2GB/s",
       "node_size=2; adapter_bandwidth=1GB/s; adapters=2",
       "node_size=2; adapter_bandwidth=1GB/s; network_latency=9us",
       "node_size=2; adapter_bandwidth=1GB/s; leaf_size=1",
       "node_size=2; adapter_bandwidth=1GB/s; leaf_size=1; oversubscription=4"},
      [](const Sets& sets) {
        return run(machine("npu", sets),
                   workload("ops:\n- {op: all_reduce, n: 99999, chips: 4}\n- {op: all_reduce, n: "
                            "99999, chips: 4, library: nccl}"));
      });
  check_component(
      "ideal_memory", "hbm",
      {"bandwidth=1GB/s", "latency=9us", "size=1KiB", "write_bandwidth=1GB/s",
       "weight_bandwidth=1GB/s"},
      [](const Sets& sets) {
        return run(
            machine("extends: npu\ncomponents: {hbm: {type: ideal_memory, bandwidth: 1 TB/s}}",
                    sets),
            one_op("op: matmul, m: 8, n: 99, k: 99"));
      });
}

TEST_CASE("every key of the interconnect has an effect", "[long]") {
  check_component(
      "interconnect", "noc",
      {"clock=500MHz", "topology=mesh", "link_width=4B", "target_link_width=4B",
       "latency=50 cycles", "queue_depth=1", "interleave=256B", "multicast=false",
       "address_hash=true", "topology=mesh; mesh_columns=4", "topology=mesh; hop_latency=30 cycles",
       "dies=2", "dies=2; die_link_width=4B", "dies=2; die_latency=90 cycles"});
}

/// Streams and scattered accesses over `span` bytes, with pauses, as lackey writes them.
std::string mixed_trace(Count span, Count longest) {
  Random random(9);
  std::string trace;
  for (Count i = 0; i < 12'000; ++i) {
    const Count address = i / 500 % 2 == 0 ? i % 4 * MiB + i / 4 * 16 : random.up_to(span);
    const char* kind = i / 3000 == 3 ? "I " : random.among({" L", " L", " S"});
    trace += fmt::format("{} {:x},{}\n", kind, address, random.up_to(longest));
  }
  return trace;
}

TEST_CASE("every key of a cache has an effect") {
  const std::string trace = mixed_trace(256 * KiB, 64);
  const Outcome outcome = [&](const Sets& sets) {
    return replay_text(machine("memory/caches", sets), trace);
  };
  check_component("cache", "l1",
                  {"clock=1GHz",
                   "size=8KiB",
                   "ways=1",
                   "line=32B",
                   "sector=16B",
                   "replacement=fifo",
                   "write_policy=write_through",
                   "write_allocate=false",
                   "mshrs=2",
                   "mshr_targets=1",
                   "write_buffer=1",
                   "queue_depth=1",
                   "banks=1",
                   "bank_width=4B",
                   "hit_latency=9 cycles",
                   "prefetcher=stream",
                   "prefetcher=stream; prefetch_degree=1",
                   "prefetcher=stream; prefetch_streams=1",
                   "holds=instructions",
                   "sector=16B; fetches_on_write=true"},
                  outcome);
}

TEST_CASE("every key of a DRAM has an effect", "[long]") {
  const std::string trace = mixed_trace(1 * GiB, 512);
  const Outcome outcome = [&](const Sets& sets) {
    return replay_text(dram_standard("ddr4", sets), trace);
  };
  Changes changes{"clock=1GHz",
                  "channels=2",
                  "bus_width=32bit",
                  "burst_length=16",
                  "burst_cycles=6",
                  "ranks=1",
                  "bank_groups=2",
                  "banks_per_group=2",
                  "rows=16",
                  "row_size=1KiB",
                  "dual_command_bus=true",
                  "ranks_are_stack_ids=true",
                  "t32AW=2us",
                  "tRFC=1us",
                  "refresh=per_bank; tRFC_PB=1us",
                  "refresh=per_bank; tRREFD=100ns",
                  "refresh=per_bank; tPBR2PBR=485ns",
                  "tREFI=3us",
                  "write_timeout=20ns",
                  "scheduler=fcfs",
                  "bank_order=round_robin",
                  "page_policy=closed",
                  "refresh=none",
                  "read_queue=2",
                  "write_buffer=2",
                  "bank_queue=1",
                  "longest_run=1",
                  "row_hit_limit=1000",
                  "overtake_limit=0",
                  "read_queue=2; bank_queue=1; write_drain_threshold=0",
                  "address_map=bank column bank_group rank row channel",
                  "address_hash=false"};
  for (const char* timing : {"CL",     "CWL",    "tRCD",      "tRCD_WR", "tRP",    "tRAS", "tRC",
                             "tCCD_S", "tCCD_L", "tCCD_L_WR", "tRRD_S",  "tRRD_L", "tFAW", "tWTR_S",
                             "tWTR_L", "tWR",    "tRTP",      "tRTRS",   "tRTW",   "tPPD"})
    changes.push_back(fmt::format("{}=90 cycles", timing));
  check_component("dram", "memory", changes, outcome);
}

TEST_CASE("every key of an LLM and of its model has an effect", "[long]") {
  const Outcome outcome = [npu = machine("npu")](Sets sets) {
    sets.insert(sets.begin(), {"llm.prompt_tokens=16", "llm.output_tokens=2"});
    return run(npu, workload("llm", sets), Fidelity::roofline);
  };

  check_effects(llm_parameters(), "llm.",
                {"model=llama-2-7b", "batch=2", "cached_tokens=9", "prompt_tokens=9",
                 "output_tokens=9", "fusion=layer", "tensor_parallel=2", "pipeline_parallel=2",
                 "head_dtype=int8", "linear_dtype=fp8", "sparsity=2:4", "data_parallel=2",
                 "model=mixtral-8x7b; data_parallel=2; expert_parallel=2",
                 "model=mixtral-8x7b; batch=4; output_tokens=2; routing_skew=3",
                 "batch=2; pipeline_parallel=2; micro_batches=1",
                 "model=deepseek-v3; batch=9; output_tokens=2; seed=1"},
                outcome);
  check_effects(model_parameters(), "llm.",
                {"num_hidden_layers=2",
                 "hidden_size=1024",
                 "intermediate_size=99",
                 "num_attention_heads=16",
                 "num_key_value_heads=4",
                 "head_dim=64",
                 "vocab_size=99",
                 "tie_word_embeddings=true",
                 "model_type=qwen2",
                 "word_embed_proj_dim=64",
                 "positions=learned",
                 "positions=learned; max_position_embeddings=9",
                 "positions=learned; spare_positions=9",
                 "type_vocab_size=2",
                 "encoder=true",
                 "quantization_config=awq",
                 "activation=gelu",
                 "norm=layer",
                 "final_norm=false",
                 "embedding_norm=true",
                 "output_norms=true",
                 "head_norms=true",
                 "attention_bias=true",
                 "qkv_bias=true",
                 "mlp_bias=true",
                 "sliding_window=9",
                 "sliding_window=9; use_sliding_window=false",
                 "sliding_window=9; max_window_layers=2",
                 "sliding_window=9; sliding_window_pattern=2",
                 "sliding_window=9; layer_types=full_attention",
                 "num_experts=4",
                 "num_experts=4; num_experts_per_tok=1",
                 "num_experts=4; moe_intermediate_size=64",
                 "num_experts=4; n_shared_experts=1",
                 "num_experts=4; first_k_dense_replace=1",
                 "num_experts=4; decoder_sparse_step=2",
                 "num_experts=4; mlp_only_layers=3",
                 "kv_lora_rank=64",
                 "kv_lora_rank=64; q_lora_rank=64",
                 "kv_lora_rank=64; qk_nope_head_dim=32",
                 "kv_lora_rank=64; qk_rope_head_dim=32",
                 "kv_lora_rank=64; v_head_dim=32",
                 "architectures=LlamaModel",
                 "head=score",
                 "head=score; num_labels=9",
                 "lm_head_bias=true",
                 "use_bidirectional_attention=true",
                 "partial_rotary_factor=0.5",
                 "no_rope_layer_interval=2",
                 "no_rope_layers=0",
                 "positions=relative; relative_attention_num_buckets=9",
                 "head_norms=true; head_norm_gains=own",
                 "head_norms=true; value_norms=true",
                 "norm=layer; norm_bias=false",
                 "input_norms=false",
                 "shared_norm=true",
                 "qkv_bias=true; key_bias=false",
                 "attn_output_gate=true",
                 "attention_sinks=true",
                 "attention_chunk_size=9",
                 "sliding_window=9; sliding_layers_end=2",
                 "sliding_window=9; last_layer_full=true",
                 "num_hidden_layers=1; per_layer_config.0.head_dim=64",
                 "global_head_dim=64",
                 "num_global_key_value_heads=2",
                 "attention_k_eq_v=true",
                 "num_kv_shared_layers=2",
                 "num_kv_shared_layers=2; use_double_wide_mlp=true",
                 "hidden_size_per_layer_input=8",
                 "hidden_size_per_layer_input=8; vocab_size_per_layer_input=9",
                 "num_experts=4; shared_expert_intermediate_size=64",
                 "num_experts=4; n_shared_experts=1; shared_expert_gate=true",
                 "num_experts=4; moe_latent_size=64",
                 "num_experts=4; decoder_sparse_step=3; expert_layer_offset=0",
                 "num_experts=4; expert_bias=true",
                 "num_experts=4; branch_norms=true",
                 "kv_lora_rank=64; q_lora_rank=64; index_topk=9",
                 "kv_lora_rank=64; q_lora_rank=64; index_topk=9; index_n_heads=2",
                 "kv_lora_rank=64; q_lora_rank=64; index_topk=9; index_head_dim=32",
                 "recurrence=mamba",
                 "recurrence=mamba; attn_layer_period=3",
                 "recurrence=mamba; attn_layer_period=3; attn_layer_offset=0",
                 "hybrid_override_pattern=*--",
                 "recurrence=mamba; state_size=9",
                 "recurrence=mamba; expand=1",
                 "recurrence=mamba; mamba_channels=64",
                 "recurrence=mamba; time_step_rank=9",
                 "recurrence=mamba; conv_kernel=2",
                 "recurrence=mamba; state_dtype=bf16",
                 "recurrence=mamba; use_conv_bias=false",
                 "recurrence=mamba; mamba_proj_bias=true",
                 "recurrence=mamba; coefficient_norms=true",
                 "recurrence=mamba2; state_heads=9",
                 "recurrence=mamba2; state_head_dim=32",
                 "recurrence=mamba2; n_groups=2",
                 "recurrence=mamba2; scan_norm=false",
                 "recurrence=mamba2; parallel_recurrence=true",
                 "encoder_layers=1",
                 "encoder_layers=1; encoder_attention_heads=4",
                 "encoder_layers=1; encoder_ffn_dim=9",
                 "encoder_layers=1; num_mel_bins=9",
                 "encoder_layers=1; num_mel_bins=9; max_source_positions=9",
                 "encoder=true; patch_size=8",
                 "encoder=true; patch_size=8; image_size=32",
                 "encoder=true; patch_size=8; num_channels=1",
                 "encoder=true; patch_size=8; patch_bias=false"},
                // That case sets a key inside it.
                outcome, {"per_layer_config"});
  check_effects(precision_parameters(), "", {"dtype=fp8", "weight_dtype=int4", "kv_dtype=int8"},
                outcome);
}

TEST_CASE("every key of every op has an effect", "[long]") {
  const std::map<std::string, std::pair<std::string, std::string>> special{
      {"causal", {"true", "false"}},
      {"fused", {"true", "false"}},
      {"function", {"add", "gelu"}},
      {"epilogue", {"gelu", "bias"}},
      {"kv_heads", {"32", "8"}},
      {"vocabulary", {"32", "99999"}},
      {"q_len", {"32", "16"}},
      {"sparsity", {"'1:1'", "'2:4'"}},
      {"window", {"", "8"}},
      {"chunk", {"", "8"}},
      {"attention top_k", {"", "8"}},
      {"moe top_k", {"2", "3"}},
      {"sinks", {"false", "true"}},
      {"latent", {"false", "true"}},
      {"balanced", {"false", "true"}},
      {"expert_parallel", {"1", "2"}},
      {"moe seed", {"0", "1"}},
      {"gated", {"true", "false"}},
      {"bias", {"true", "false"}},
      {"key_heads", {"32", "8"}},
      {"routing_skew", {"0", "2"}},
      {"filter", {"2", "3"}},
      {"stride", {"4", "8"}},
      {"padding", {"0", "5"}},
      {"dilation", {"1", "9"}},
      {"groups", {"1", "2"}},
      {"nodes", {"2", "4"}},
      {"library", {"plain", "nccl"}},
      {"pool function", {"max", "average"}}};
  for (const OpKind& kind : op_kinds()) {
    const auto outcome = [&](const std::string& changed) {
      std::string keys = "op: " + kind.name;
      for (const Parameter& parameter : kind.parameters) {
        const std::string own = kind.name + ' ' + parameter.name;
        const auto found = special.find(special.contains(own) ? own : parameter.name);
        const auto values = found != special.end()
                                ? found->second
                                : std::pair<std::string, std::string>{"32", "64"};
        const std::string& value = parameter.name == changed ? values.second : values.first;
        if (!value.empty()) keys += fmt::format(", {}: {}", parameter.name, value);
      }
      return printed(run(machine("npu", {"link.adapter_bandwidth=10GB/s"}), one_op(keys)));
    };
    const std::string usual = outcome("");
    for (const Parameter& parameter : kind.parameters) {
      INFO(kind.name << '.' << parameter.name);
      CHECK((outcome(parameter.name) != usual));
    }
  }
}

}  // namespace
}  // namespace xsim::test
