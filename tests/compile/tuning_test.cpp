#include <nlohmann/json.hpp>

#include "sim/runtime/tune.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/tuning_cases.hpp"

namespace xsim::test {
namespace {

using nlohmann::json;

json output_of(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Process process = run_xsim(arguments);
  INFO(process.err);
  REQUIRE(process.exit_code == 0);
  return json::parse(process.out);
}

TEST_CASE("the default tiling is within 5% of tune's best on nine shapes in ten", "[long]") {
  const std::vector<double> gaps = tested_tiling_gaps(ExactRecord());
  CHECK(10 * std::ranges::count_if(gaps, [](double gap) { return gap <= 0.05; }) >=
        9 * std::ssize(gaps));
}

TEST_CASE("on NPUs the default tiling is within 5% of a wide search", "[long]") {
  const std::string small_buffers = R"(
name: small-buffers
clock: 1 GHz
components:
  array: {type: systolic, count: 4, rows: 32, cols: 32, overlap_folds: true}
  vector: {type: simd, count: 4, width: 1024 bit}
  buffer: {type: scratchpad, count: 4, size: 512 KiB, banks: 16, bank_width: 32 B}
  noc: {type: interconnect, link_width: 64 B}
  memory: {extends: lpddr5}
)";
  // Strided rows that camp on channels, a stream that needs large tiles, a ragged tile of keys,
  // and stores that hold up the loads.
  for (const TilingCase& test : {
           TilingCase{"tpu-v6e", "op: matmul, m: 1, n: 1024, k: 3584"},
           TilingCase{"tpu-v6e", "op: swiglu, m: 1024, n: 2776"},
           TilingCase{"tpu-v5e",
                      "op: attention, heads: 8, kv_heads: 2, head_dim: 128, q_len: 854, kv_len: "
                      "854, causal: true"},
           TilingCase{small_buffers, "op: matmul, m: 512, n: 512, k: 2048"},
       }) {
    INFO(test.op);
    CHECK(gap_to_wide_search(test) <= 0.05);
  }
}

TEST_CASE("a 33rd channel does not slow a product with a vector") {
  const auto time_s = [](const Sets& sets) {
    return run(machine("npu", sets), one_op("op: matmul, m: 1, n: 8192, k: 8192"), Fidelity::fast)
        .total.time_s;
  };
  CHECK(time_s({"hbm.channels=33"}) < 1.02 * time_s({}));
}

TEST_CASE("a GPU's matmul is not split along k where that makes fewer rows slower", "[long]") {
  const auto time_of = [](Count rows) {
    const Workload matmul = one_op(fmt::format("op: matmul, m: {}, n: 4096, k: 4096", rows));
    return run(machine("a100"), matmul, Fidelity::fast).total.time_s;
  };
  CHECK(time_of(128) < 1.02 * time_of(136));
}

TEST_CASE("on two dies and four memories, a thin matmul is as fast as with whole rows", "[long]") {
  const Machine chip = machine(
      "clock: 1.2 GHz\ncomponents:\n"
      "  array: {type: systolic, count: 16, rows: 64, cols: 64, overlap_folds: true}\n"
      "  vector: {type: simd, count: 16, width: 2048 bit}\n"
      "  buffer: {type: scratchpad, count: 16, size: 2 MiB, banks: 16, bank_width: 64 B}\n"
      "  noc: {type: interconnect, topology: torus, link_width: 128 B, dies: 2}\n"
      "  hbm: {extends: hbm2e, count: 4, channels: 4}");
  const std::string op = fmt::format("op: matmul, m: {}, n: 4096, k: 4096", GENERATE(1, 4));
  const auto time_of = [&](const std::string& keys) {
    return run(chip, one_op(keys), Fidelity::fast).total.time_s;
  };
  CHECK(time_of(op) < 1.05 * time_of(op + ", tiling: {tile_n: 64, tile_k: 4096, split_n: 16}"));
}

TEST_CASE("a run takes the tilings that tune saved") {
  const Scratch scratch;
  const std::string ops = scratch.write(
      "ops.yaml", "ops: [{op: matmul, m: 300, n: 700, k: 900}, {op: softmax, m: 64, n: 4096}]");
  const json tuned =
      output_of({"tune", "a100", ops, "--candidates", "6", "-o", scratch.path("best.yaml")});
  const json again = output_of({"a100", ops, "--tilings", scratch.path("best.yaml")});
  REQUIRE(tuned["ops"].size() == 2);
  for (const std::size_t op : {0, 1}) {
    const json& candidates = tuned["ops"][op]["candidates"];
    REQUIRE(candidates.size() > 1);
    CHECK(candidates[0]["time_s"] <= candidates[1]["time_s"]);
    CHECK(again["ops"][op]["time_s"].get<double>() ==
          Approx(candidates[0]["time_s"].get<double>()).epsilon(0.05));
  }
}

TEST_CASE("a pinned tiling is taken, and a bad one is refused") {
  const auto pinned = [](const std::string& pins) {
    return run(machine("a100"), one_op("op: matmul, m: 1024, n: 1024, k: 1024, tiling: " + pins),
               Fidelity::fast);
  };
  CHECK(pinned("{tile_m: 16, tile_n: 16}").total.time_s > 2 * pinned("{}").total.time_s);
  CHECK_THAT(error_of([&] { pinned("{tile_m: 4096, tile_n: 4096}"); }), Contains("fits"));
  CHECK_THAT(error_of([&] { pinned("{tile_q: 4}"); }), Contains("tile_q"));
}

TEST_CASE("a pin may take all of a ragged k, and may switch multicast off") {
  const auto tiling_of = [](const std::string& op) {
    return run(machine("npu"), one_op("op: matmul, " + op)).ops[0].tilings.at(0).text();
  };
  CHECK_THAT(tiling_of("m: 64, n: 64, k: 300, dtype: int4, tiling: {tile_k: 300}"),
             Contains("tile_k: 300"));
  CHECK_THAT(tiling_of("m: 512, n: 512, k: 256, tiling: {multicast: neither, split_n: 4}"),
             Contains("split_n: 4") && Contains("multicast: neither"));
}

TEST_CASE("fusion saves launches and traffic", "[long]") {
  const Machine gpu = machine("a100");
  for (const std::string keys :
       {"op: matmul, m: 512, n: 512, k: 64, epilogue: gelu",
        "op: ffn, m: 1, hidden: 1536, intermediate: 8960, weight_dtype: q4_k",
        "op: attention, heads: 8, head_dim: 64, q_len: 2048, kv_len: 2048"}) {
    INFO(keys);
    const Figures fused = run(gpu, one_op(keys + ", fused: true"), Fidelity::fast).total;
    const Figures apart = run(gpu, one_op(keys + ", fused: false"), Fidelity::fast).total;
    CHECK(fused.macs == apart.macs);
    CHECK(fused.time_s < 0.9 * apart.time_s);
  }
  const auto token_s = [&](const std::string& fusion) {
    return run(machine("a100", {"stack.engine=none"}),
               workload("llm", {"llm.hidden_size=64", "llm.intermediate_size=128",
                                "llm.num_attention_heads=2", "llm.num_key_value_heads=2",
                                "llm.vocab_size=100", "llm.prompt_tokens=8", "llm.output_tokens=4",
                                "llm.fusion=" + fusion}),
               Fidelity::fast)
        .llm.value()
        .tpot_s.value();
  };
  CHECK(token_s("epilogues") < token_s("none"));
  CHECK(token_s("layer") < 0.5 * token_s("epilogues"));
}

TEST_CASE("threads and strategies choose how an op runs") {
  const auto on_cpu = [](const std::string& keys) {
    return run(machine("cpu"), one_op(keys), Fidelity::fast).ops[0];
  };
  const std::string matmul = "op: matmul, m: 512, n: 512, k: 512, dtype: fp32, ";
  CHECK(on_cpu(matmul + "threads: 1").figures.time_s >
        3 * on_cpu(matmul + "threads: 8").figures.time_s);
  CHECK_THAT(text_of(on_cpu(matmul + "strategy: inline").tilings), Contains("dot"));
  CHECK_THAT(text_of(on_cpu(matmul + "strategy: library").tilings), Contains("packed"));
  const std::string attention =
      "op: attention, heads: 8, head_dim: 64, q_len: 256, kv_len: 256, strategy: ";
  CHECK(on_cpu(attention + "dots").figures.time_s > on_cpu(attention + "matmuls").figures.time_s);
  CHECK_THAT(error_of([&] { on_cpu(matmul + "threads: 9"); }), Contains("8 cores"));
  CHECK_THAT(error_of([&] { on_cpu(matmul + "strategy: dots"); }), Contains("only attention"));
}

TEST_CASE("compare gives each machine the figures of its own run") {
  const Scratch scratch;
  const std::string attention = scratch.write(
      "attention.yaml", "ops: [{op: attention, heads: 8, head_dim: 64, q_len: 512, kv_len: 512}]");
  const json compared = output_of({"compare", "t4", "a100", attention});
  CHECK(compared["fastest"] == "a100");
  CHECK(compared["machines"][0]["total"] == output_of({"t4", attention})["total"]);
}

}  // namespace
}  // namespace xsim::test
