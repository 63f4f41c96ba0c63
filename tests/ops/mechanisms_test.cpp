#include "sim/ops/moe/routing.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

constexpr const char* mechanism_ops = R"(
ops:
  - {op: moe, m: 37, hidden: 64, intermediate: 24, experts: 9, top_k: 2, routing_skew: 1.5}
  - {op: moe, m: 21, hidden: 32, intermediate: 16, experts: 8, top_k: 3, expert_parallel: 2, balanced: true}
  - {op: moe, m: 21, hidden: 32, intermediate: 16, experts: 8, top_k: 3, expert_parallel: 4}
  - {op: attention, heads: 6, kv_heads: 1, head_dim: 48, value_dim: 32, latent: true, q_len: 1, kv_len: 150}
  - {op: moe, m: 3, hidden: 32, intermediate: 32, experts: 16, top_k: 4, gated: false, dtype: nvfp4}
  - {op: attention, batch: 2, heads: 4, kv_heads: 2, head_dim: 16, q_len: 27, kv_len: 32, causal: true, chunk: 8}
  - {op: attention, batch: 2, heads: 4, kv_heads: 2, head_dim: 16, q_len: 9, kv_len: 14, causal: true, top_k: 8}
  - {op: attention, heads: 4, kv_heads: 2, head_dim: 16, q_len: 9, kv_len: 20, causal: true, window: 6, sinks: true}
  - {op: attention, heads: 2, head_dim: 16, q_len: 1, kv_len: 90, sinks: true, tiling: {split_k: 2}}
  - {op: indexer, batch: 2, heads: 3, head_dim: 16, q_len: 7, kv_len: 35, kv_dtype: fp8,
     tiling: {tile_m: 4, tile_n: 16, split_k: 2}}
  - {op: matmul, m: 20, n: 24, k: 160, dtype: fp8_block}
  - {op: matmul, m: 20, n: 24, k: 64, dtype: mxfp8}
  - {op: matmul, m: 20, n: 24, k: 160, dtype: w4a8}
  - {op: matmul, m: 2, n: 24, k: 64, weight_dtype: q4_0}
  - {op: matmul, m: 2, n: 8, k: 512, weight_dtype: q6_k})";

void check_verified(const std::string& config, const std::string& text) {
  const Scratch scratch;
  const Process verified = run_xsim({"verify", config, scratch.write("work.yaml", text)});
  INFO(config << '\n' << text << '\n' << verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
}

TEST_CASE("experts, the variants of attention and the new dtypes compute their reference results") {
  const std::string config = GENERATE("npu", "t4", "cpu");
  check_verified(config, mechanism_ops);
  const Machine chip = machine(config);
  for (const OpResult& op : run(chip, workload(mechanism_ops)).ops) check_bounds(chip, op.figures);
}

TEST_CASE("models of each mechanism compute their reference results", "[long]") {
  const auto [config, keys] = GENERATE(table<std::string, std::string>(
      {{"t4", "model_type: llama4, attention_chunk_size: 8, num_experts: 4, cached_tokens: 3"},
       {"npu",
        "model_type: gpt_oss, fusion: epilogues, num_experts: 6, sliding_window: 8, linear_dtype: "
        "fp8, routing_skew: "
        "2"},
       {"cpu",
        "model_type: deepseek_v32, num_experts: 0, kv_lora_rank: 32, q_lora_rank: 32, index_topk: "
        "8, index_n_heads: 2"},
       {"npu", "model_type: gemma3, use_bidirectional_attention: true, sliding_window: 8"},
       {"t4",
        "model_type: qwen3_5, attn_layer_period: 2, state_heads: 2, n_groups: 1, state_size: 16, "
        "state_head_dim: 16"},
       {"npu", "model_type: falcon_h1, state_heads: 2, state_size: 16, state_head_dim: 16"},
       {"cpu", "model_type: jamba, num_experts: 3"},
       {"npu", "model_type: whisper, encoder_layers: 1, max_source_positions: 10, num_mel_bins: 8"},
       {"cpu", "model_type: vit, image_size: 32, patch_size: 8"}}));
  check_verified(
      config, "llm: {" + keys +
                  ", num_hidden_layers: 2, hidden_size: 32, intermediate_size: 32, head_dim: 16, "
                  "num_attention_heads: 2, num_key_value_heads: 1, vocab_size: 50, batch: 2, "
                  "prompt_tokens: 20, output_tokens: 3}");
}

TEST_CASE("a routing keeps its tokens, and skew gives more of them to fewer experts") {
  const auto groups = [](Count tokens, double skew) {
    const RoutingSample sample({128, 8, skew, 0}, tokens, 16);
    return sample.groups(std::llround(sample.mean_reached()));
  };
  for (const Count tokens : {1, 7, 2048, 200'000}) {
    const RowGroups skewed = groups(tokens, 1);
    CHECK(skewed.tiles(1) == 8 * tokens);
    CHECK(skewed.runs.front().rows <= tokens);
    CHECK(skewed.runs.size() <= 2 * RowGroups::max_sizes);
  }
  // An expert is missed by 16 tokens with a chance of (15/16)^16.
  CHECK(RoutingSample({128, 8}, 16, 512).mean_reached() ==
        Approx(128 * (1 - std::pow(15.0 / 16, 16))).epsilon(0.01));
  CHECK(RoutingSample({64, 2, 0, 1}, 8, 64).mean_reached() !=
        RoutingSample({64, 2, 0, 2}, 8, 64).mean_reached());
  CHECK(groups(16, 1.5).count() < groups(16, 0).count() * 2 / 3);
  CHECK(groups(64, 8).count() < groups(64, 6).count());
  CHECK(groups(2048, 0).runs.front().rows > 128);
  CHECK(groups(2048, 0).runs.front().rows < 180);
  CHECK(groups(2048, 1).runs.front().rows > 1000);
}

TEST_CASE("sparse attention picks among all the keys that a query sees") {
  const RunResult result =
      run(machine("t4"), one_op("op: attention, heads: 1, head_dim: 128, q_len: 16, kv_len: 511, "
                                "causal: true, top_k: 256"));
  CHECK(real(result.total.dram_read_bytes) > 0.95 * 511 * 2 * 128 * 2);
}

TEST_CASE("a model's roofline gains nothing by zeros that the machine does not skip") {
  const auto time_s = [](const char* sparsity) {
    return run(machine("a100"), workload("llm", {"llm.prompt_tokens=16", sparsity}),
               Fidelity::roofline)
        .total.time_s;
  };
  CHECK(time_s("llm.sparsity=1:4") == Approx(time_s("llm.sparsity=1:1")).epsilon(0.01));
}

TEST_CASE("a grouped matmul multiplies no padding, and reads only the experts that get a token") {
  const RunResult result =
      run(machine("npu"), one_op("op: moe, m: 64, hidden: 256, intermediate: 128, experts: 64, "
                                 "top_k: 2, routing_skew: 2"));
  constexpr Count expert_values = Count{3} * 256 * 128;
  CHECK(result.total.macs == expert_values * 64 * 2);
  CHECK(counter(result, "array", "macs_bf16") == result.total.macs);
  const Count reached = std::llround(RoutingSample({64, 2, 2}, 64, 64).mean_reached());
  CHECK(reached < 32);
  CHECK(result.total.dram_read_bytes > reached * 2 * expert_values);
  CHECK(result.total.dram_read_bytes < (reached + 3) * 2 * expert_values);
}

TEST_CASE("a balanced routing gives a chip its share of the tokens and of the experts") {
  const auto figures = [](int tokens) {
    return run(machine("npu"),
               one_op(fmt::format("op: moe, m: {}, hidden: 256, intermediate: 128, experts: 64, "
                                  "top_k: 4, expert_parallel: 8, balanced: true",
                                  tokens)),
               Fidelity::roofline)
        .total;
  };
  constexpr Count weights = Count{3} * 256 * 128;
  // Six tokens make 24 visits, of which 3 come here, each to an expert of its own.
  CHECK(figures(6).macs == 3 * weights);
  CHECK(figures(6).bytes / (2 * weights) == 3);
  CHECK(figures(40).macs == 20 * weights);
  CHECK(figures(40).bytes / (2 * weights) == 8);
}

}  // namespace
}  // namespace xsim::test
