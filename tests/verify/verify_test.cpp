#include <nlohmann/json.hpp>

#include "sim/mapping/harness.hpp"
#include "sim/mapping/mapper.hpp"
#include "sim/verify/verify.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

using enum OpVerdict::Status;

void check_agrees(const Machine& on, const Workload& work) {
  const MappedWorkload mapped = map_workload(on, work);
  const std::vector<OpVerdict> verdicts = verify(work, mapped.trace);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    INFO(verdicts[i].name << ", " << mapped.tilings[i] << ": " << verdicts[i].reason);
    CHECK(verdicts[i].status == ok);
    CHECK(verdicts[i].values > 0);
  }
}

/// With each of the mapper's best few tilings of the op's first task.
void check_tilings_agree(const Machine& on, Workload work, Count tilings) {
  Op& op = work.phases[0].stages[0].ops[0];
  for (const Candidate& candidate : rank_tilings(on, op, op.tasks[0], tilings)) {
    op.tasks[0].tiling = candidate.tiling;
    check_agrees(on, work);
  }
}

std::vector<std::string> machine_kinds() { return {"npu", "cpu", "m4-pro", "a100", "tpu-v4"}; }

TEST_CASE("traces compute what the oracle does, on every kind of machine", "[long]") {
  const std::string name = GENERATE(from_range(machine_kinds()));
  const std::string op = GENERATE(
      "op: matmul, m: 131, n: 257, k: 301, batch: 2",
      "op: matmul, m: 150, n: 70, k: 900, dtype: fp32, epilogue: add",
      "op: matmul, m: 5, n: 33, k: 4100, tiling: {split_k: 2}",
      "op: matmul, m: 40, n: 100, k: 70, epilogue: bias, dtype: int8",
      "op: matmul, m: 40, n: 100, k: 70, epilogue: gelu, fused: false",
      "op: matmul, m: 3, n: 130, k: 1000, dtype: w4a16",
      "op: attention, heads: 4, kv_heads: 2, head_dim: 48, value_dim: 32, q_len: 300, kv_len: 333, "
      "causal: true, window: 70",
      "op: layer_norm, m: 7, n: 300", "op: elementwise, function: scale, m: 9, n: 70",
      "op: matmul, m: 1, n: 200, k: 1024, dtype: fp32, weight_dtype: q4_k",
      "op: ffn, m: 3, hidden: 256, intermediate: 512, weight_dtype: q8_0, fused: true",
      "op: ffn, m: 20, hidden: 96, intermediate: 160, weight_dtype: mxfp4",
      "op: attention, batch: 2, heads: 6, kv_heads: 2, head_dim: 40, q_len: 150, kv_len: 333, "
      "causal: true",
      "op: attention, heads: 2, head_dim: 64, q_len: 70, kv_len: 50",
      "op: attention, heads: 8, kv_heads: 1, head_dim: 64, q_len: 1, kv_len: 3001, kv_dtype: q8_0, "
      "tiling: {split_k: 2}",
      "op: attention, heads: 4, kv_heads: 2, head_dim: 32, q_len: 9, kv_len: 77, fused: false",
      "op: attention, heads: 4, kv_heads: 2, head_dim: 32, q_len: 9, kv_len: 21, causal: true, "
      "strategy: matmuls",
      "op: softmax, m: 37, n: 1001", "op: norm, m: 37, n: 1001", "op: elementwise, m: 9, n: 7001",
      "op: embedding, m: 33, vocabulary: 100, hidden: 256, weight_dtype: q4_k");
  INFO(name << ": " << op);
  check_tilings_agree(machine(name), one_op(op), 6);
}

TEST_CASE("traces compute what the oracle does, for every dataflow and in little room") {
  const Machine small =
      machine("npu", {"array.rows=16", "array.cols=16", "buffer.size=24KiB",
                      std::string("array.dataflow=") + GENERATE("ws", "os", "is")});
  check_tilings_agree(
      small,
      one_op(GENERATE("op: matmul, m: 131, n: 157, k: 301", "op: softmax, m: 3, n: 30001",
                      "op: norm, m: 3, n: 30001", "op: layer_norm, m: 3, n: 30001",
                      "op: attention, heads: 4, kv_heads: 2, head_dim: 16, q_len: 99, kv_len: 120, "
                      "causal: true")),
      12);
}

TEST_CASE("traces compute what the oracle does, for random ops on random machines") {
  Random random(GENERATE(range(0, 40)));
  const std::string config = random_machine(random);
  const std::string op = random_op(random);
  INFO(config << op);
  check_agrees(machine(config), one_op(op));
}

TEST_CASE("a model's trace computes what the oracle does") {
  const std::string name = GENERATE(from_range(machine_kinds()));
  const std::string fusion = GENERATE("none", "epilogues", "layer");
  INFO(name << ", " << fusion);
  check_agrees(machine(name),
               workload("llm: {model: llama-2-7b, num_hidden_layers: 3, hidden_size: 128, "
                        "intermediate_size: 200, num_attention_heads: 4, num_key_value_heads: 2, "
                        "vocab_size: 300, batch: 2, cached_tokens: 5, prompt_tokens: 19, "
                        "output_tokens: 4, fusion: " +
                        fusion + "}"));
}

TEST_CASE("the traces of other families compute what the oracle does") {
  const std::string name = GENERATE("npu", "a100", "cpu");
  const std::string keys =
      GENERATE("model_type: gemma3, sliding_window: 9, sliding_window_pattern: 2, head_dim: 32",
               "model_type: opt, word_embed_proj_dim: 32", "model_type: bert",
               "model_type: deepseek_v3, kv_lora_rank: 48, q_lora_rank: 32, qk_nope_head_dim: 24, "
               "qk_rope_head_dim: 8, v_head_dim: 16");
  INFO(name << ", " << keys);
  check_agrees(machine(name),
               workload("llm: {num_hidden_layers: 2, hidden_size: 64, intermediate_size: 96, "
                        "num_attention_heads: 4, num_key_value_heads: 2, vocab_size: 90, batch: 2, "
                        "prompt_tokens: 19, output_tokens: 3, " +
                        keys + "}"));
}

TEST_CASE("the kernels that a stack adds compute what the oracle does") {
  const Machine timed =
      machine("h100", {"stack.warm_caches=true", "stack.wide_outputs=true", "stack.fp8_passes=2",
                       "stack.appends_kv=true", "stack.rotates_queries=true"});
  Workload work = workload(
      "ops:\n- {op: matmul, m: 9, n: 70, k: 130, dtype: fp8}\n"
      "- {op: attention, heads: 4, kv_heads: 2, head_dim: 64, q_len: 9, kv_len: 70, causal: true}");
  add_harness_tasks(timed.stack, work);
  add_warmups(timed, work);
  check_agrees(timed, work);
}

/// Runs the last `verb` of the first kernel `times` times, in one turn of one block.
Trace with_one_tile_changed(Trace trace, Verb verb, int times) {
  std::vector<Statement>& body = trace.kernels[0].body.statements;
  std::size_t site = body.size() - 1;
  while (body[site].verb != verb) --site;
  Expr is_chosen = equal(Expr::variable(Kernel::block_variable), 0);
  for (std::size_t at = 0; at < site; ++at) {
    const Statement& loop = body[at];
    if (loop.verb != Verb::loop || loop.partner < site) continue;
    const Expr next = Expr::variable(loop.subject) + loop.values[attribute::step];
    is_chosen = is_chosen * at_least(next, loop.values[attribute::to]);
  }
  const Statement end{Verb::end, 0, {}, {}};
  std::vector<Statement> added{{Verb::when, 0, {}, {is_chosen}}};
  added.insert(added.end(), times, body[site]);
  added.insert(added.end(), {end, {Verb::when, 0, {}, {equal(is_chosen, 0)}}, body[site], end});
  body.insert(body.erase(body.begin() + site), added.begin(), added.end());
  link_and_check(trace);
  return trace;
}

TEST_CASE("dropping or doubling one tile fails") {
  const std::string name = GENERATE("npu", "cpu", "a100");
  const std::string op =
      GENERATE("op: matmul, m: 70, n: 90, k: 2100",
               "op: attention, heads: 2, head_dim: 64, q_len: 130, kv_len: 700, causal: true, "
               "tiling: {tile_n: 64, split_k: 1}");
  const Workload work = one_op(op);
  const Trace trace = map_workload(machine(name), work).trace;
  for (const Verb verb : {Verb::matmul, Verb::store}) {
    for (const int times : {0, 1, 2}) {
      INFO(name << ", " << op << ": " << syntax(verb).name << " x " << times);
      CHECK(verify(work, with_one_tile_changed(trace, verb, times)).at(0).status ==
            (times == 1 ? ok : failed));
    }
  }
}

TEST_CASE("a mask that is off by one fails") {
  const Workload work =
      one_op("op: attention, heads: 2, head_dim: 32, q_len: 40, kv_len: 40, causal: true");
  Trace trace = map_workload(machine("npu"), work).trace;
  for (Statement& statement : trace.kernels[0].body.statements) {
    if (statement.verb == Verb::vector && !statement.values[attribute::diagonal].absent())
      statement.values[attribute::diagonal] = statement.values[attribute::diagonal] + 1;
  }
  CHECK_THAT(verify(work, trace).at(0).reason, Contains("values are wrong"));
}

TEST_CASE("verify says which ops it checked and which were too large") {
  const Scratch scratch;
  const std::string path =
      scratch.write("work.yaml",
                    "ops:\n- {op: matmul, m: 3, n: 50, k: 70, repeat: 1000000}\n"
                    "- {op: matmul, m: 4096, n: 4096, k: 4096}");
  const Process process = run_xsim({"verify", "npu", path, "--format", "json"});
  CHECK(process.exit_code == 0);
  const auto ops = nlohmann::json::parse(process.out).at("ops");
  CHECK(ops[0].at("verdict") == "OK");
  CHECK(ops[0].at("values") == 2 * 3 * 50);
  CHECK(ops[1].at("verdict") == "SKIPPED");
  CHECK_THAT(process.err, Contains("too large"));
  CHECK(run_xsim({"verify", "npu", path, "--max-macs", "10"}).exit_code == 2);
}

}  // namespace
}  // namespace xsim::test
