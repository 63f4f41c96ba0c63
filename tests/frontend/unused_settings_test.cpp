#include "sim/frontend/llm/model.hpp"
#include "sim/input/bundled.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

std::string workload_warnings(const std::string& text, const Sets& sets = {}) {
  return fmt::format("{}", fmt::join(workload(text, sets).warnings, "\n"));
}

TEST_CASE("an op's dtype key changes its bytes, or else gets a warning") {
  for (const OpKind& kind : op_kinds()) {
    std::string keys = "op: " + kind.name;
    for (const Parameter& key : kind.parameters) {
      if (key.absent == Parameter::Absent::is_error) keys += fmt::format(", {}: 8", key.name);
    }
    const auto bytes = [](const Workload& one) {
      return work_of(one.phases[0].stages[0].ops[0], 0).bytes();
    };
    for (const char* key : {"weight_dtype", "kv_dtype"}) {
      INFO(keys << ", " << key);
      const Workload changed = one_op(fmt::format("{}, {}: int8", keys, key));
      CHECK(changed.warnings.size() == (bytes(changed) == bytes(one_op(keys)) ? 1 : 0));
    }
  }
  CHECK_THAT(workload_warnings("ops:\n- {op: attention, heads: 8, head_dim: 128, q_len: 1,\n"
                               "   kv_len: 1024, weight_dtype: int8}"),
             Contains("work.yaml:3:") && Contains("takes kv_dtype"));
}

TEST_CASE("a workload's key that no op takes gets a warning") {
  const std::string matmul = "- {op: matmul, m: 1, n: 8, k: 8";
  CHECK(workload_warnings("weight_dtype: int8\nops:\n- {op: norm, n: 8}\n" + matmul + "}").empty());
  CHECK_THAT(workload_warnings("kv_dtype: fp8\nops:\n" + matmul + "}"),
             Contains("work.yaml:1:1: kv_dtype has no effect"));
  CHECK_THAT(workload_warnings("ops:\n" + matmul + ", dtype: fp32}", {"dtype=fp16"}),
             Contains("--set dtype=fp16: ") && Contains("has its own"));
  CHECK_THAT(workload_warnings("ops:\n" + matmul + ", fused: false}"), Contains("no epilogue"));
  CHECK(workload_warnings("ops:\n" + matmul + ", fused: false, epilogue: relu}").empty());
  CHECK_THAT(workload_warnings("tiny-llm", {"llm.seed=1"}), Contains("seed has no effect"));
  CHECK(workload_warnings("mixtral-8x7b", {"llm.seed=1"}).empty());
}

TEST_CASE("a model's key for a part that it lacks gets a warning") {
  const auto [key, part] = GENERATE(table<std::string, std::string>({
      {"llm.n_shared_experts=2", "llm.num_experts=4"},
      {"llm.q_lora_rank=32", "llm.kv_lora_rank=32"},
      {"llm.sliding_window_pattern=2", "llm.sliding_window=8"},
  }));
  CHECK_THAT(workload_warnings("tiny-llm", {key}),
             Contains("--set " + key) && Contains("has no effect"));
  CHECK(workload_warnings("tiny-llm", {key, part}).empty());
}

/// What tells two models apart: their sizes, and the work of their ops.
std::string summary_of(const Workload& model) {
  std::string text = fmt::format("{} {}", model.llm->parameters, model.llm->kv_bytes);
  for (const Phase& phase : model.phases) {
    for (const Stage& stage : phase.stages) {
      for (const Op& op : stage.ops)
        text += fmt::format(" {} {} {}", op.name, stage.layers, work_of(op, 0).bytes());
    }
  }
  return text;
}

TEST_CASE("each count and flag of a model changes it, or else gets a warning") {
  const std::string family = GENERATE("qwen3_moe", "deepseek_v3", "qwen3_5", "mamba");
  const std::string text = "llm: {model_type: " + family +
                           ", num_hidden_layers: 6, hidden_size: 64, intermediate_size: 96, "
                           "num_attention_heads: 8, vocab_size: 99, cached_tokens: 5000, "
                           "prompt_tokens: 2, output_tokens: 1}";
  const std::string usual = summary_of(workload(text));
  for (const Parameter& key : model_parameters()) {
    const bool is_flag = key.domain.kind == Domain::Kind::flag;
    if (!is_flag && key.domain.kind != Domain::Kind::integer) continue;
    bool shows = false;
    for (const char* value : {is_flag ? "false" : "2", is_flag ? "true" : "4"}) {
      const std::string set = fmt::format("llm.{}={}", key.name, value);
      try {
        const Workload model = workload(text, {set});
        shows |= summary_of(model) != usual;
        shows |= fmt::to_string(fmt::join(model.warnings, "")).find(set) != std::string::npos;
      } catch (const InputError&) {
        shows = true;
      }
    }
    INFO(family << ", " << key.name);
    CHECK(shows);
  }
}

TEST_CASE("a window that no layer has gets a warning with its cause") {
  CHECK_THAT(workload_warnings("qwen3-32b", {"llm.sliding_window=128"}),
             Contains("since use_sliding_window is false"));
  CHECK(workload_warnings("qwen3-32b", {"llm.sliding_window=128", "llm.use_sliding_window=true"})
            .empty());
  CHECK(workload_warnings("nemotron-3-nano", {"llm.num_hidden_layers=1"}).empty());
}

TEST_CASE("overlap gets a warning where nothing can run together") {
  const Workload asked = workload("overlap: true\nops: [{op: norm, n: 8}]");
  const Workload branches =
      workload("overlap: true\nops: [{op: norm, n: 8}, {op: norm, n: 8, after: []}]");
  for (const char* name : {"npu", "t4", "cpu"}) {
    CHECK(run(machine(name), branches, Fidelity::roofline).warnings.empty());
    CHECK_THAT(run(machine(name), asked, Fidelity::roofline).warnings.at(0),
               Contains("work.yaml:1:1: overlap has no effect"));
    CHECK(run(machine(name), one_op("op: norm, n: 8"), Fidelity::roofline).warnings.empty());
  }
}

TEST_CASE("no bundled workload has a key without effect") {
  for (const std::string& name : bundled_names(workload_search_path())) {
    INFO(name);
    CHECK_THAT(workload_warnings(name), !Contains("no effect"));
  }
}

TEST_CASE("each command that takes a workload warns of a flag without effect") {
  const Scratch scratch;
  const std::string ops = scratch.write("ops.yaml", "ops: [{op: matmul, m: 2, n: 8, k: 8}]");
  using Words = std::vector<std::string>;
  for (Words words :
       {Words{"run"}, Words{"trace"}, Words{"verify"}, Words{"tune", "--candidates", "1"},
        Words{"crossover", "--vary", "m=1..2", "--against", "int8", "--fidelity", "roofline"},
        Words{"sweep", "--vary", "clock=1GHz,2GHz", "-o", scratch.path("out")}}) {
    words.insert(words.begin() + 1, {"npu", ops, "--kv-dtype", "fp8"});
    const Process process = run_xsim(words);
    INFO(words[0]);
    CHECK(process.exit_code == 0);
    CHECK_THAT(process.err, Contains("warning: --kv-dtype: this has no effect"));
  }
}

}  // namespace
}  // namespace xsim::test
