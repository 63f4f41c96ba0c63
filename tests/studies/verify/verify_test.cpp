#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/compile/arrangement.hpp"
#include "sim/compile/harness.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/studies/verify/verify.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"
#include "tests/support/process.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

using enum OpVerdict::Status;

void check_agrees(const Machine& on, const Workload& work) {
  const MappedWorkload mapped = map_workload(on, work);
  const std::vector<OpVerdict> verdicts = verify(on, work, mapped.trace);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    INFO(verdicts[i].name << ", " << text_of(mapped.tilings[i]) << ": " << verdicts[i].reason);
    CHECK(verdicts[i].status == ok);
    CHECK(verdicts[i].values > 0);
  }
}

/// With each of the mapper's best few tilings of the op's first task.
void check_tilings_agree(const Machine& on, Workload work, Count tilings) {
  Op& op = work.phases[0].stages[0].ops[0];
  for (const Plan& plan : best_plans(on, op, op.tasks[0], tilings)) {
    op.tasks[0].plan = plan;
    check_agrees(on, work);
  }
}

TEST_CASE("matmuls in a memory, on replicas, and with an accumulator memory are right") {
  for (const char* keys :
       {"m: 3, n: 130, k: 1000, epilogue: bias", "m: 1, n: 77, k: 512, dtype: w4a16"})
    check_tilings_agree(machine(npu_with_pim),
                        one_op(fmt::format("op: matmul, {}, tiling: {{kernel: memory}}", keys)), 3);
  Workload replicated =
      workload("ops: [{op: matmul, m: 9, n: 70, k: 99}]", {"place.replicate=weights"});
  schedule_and_place(machine(npu_of_two_dies), replicated);
  check_agrees(machine(npu_of_two_dies), replicated);
  check_agrees(machine(npu_with_accumulators),
               one_op("op: matmul, m: 131, n: 257, k: 301, tiling: {tile_k: 128}"));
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

TEST_CASE("traces compute what the oracle does, for every dataflow and in little room", "[long]") {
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

TEST_CASE("convolutions and pools compute what the oracle does", "[long]") {
  const std::string name = GENERATE(from_range(machine_kinds()));
  const std::string op = GENERATE(
      "conv, batch: 2, height: 21, width: 19, channels: 64, filters: 8, filter: 3, stride: 4",
      "conv, height: 23, width: 23, channels: 3, filters: 40, filter: 7, stride: 2, padding: 3",
      "conv, batch: 2, height: 9, width: 11, channels: 24, filters: 40, filter: 3, padding: 1, "
      "epilogue: add",
      "conv, height: 12, width: 12, channels: 32, filters: 48, groups: 4, filter: 3x2, dilation: "
      "2, "
      "padding: [0, 1, 2, 3], epilogue: bias",
      "conv, height: 14, width: 14, channels: 64, filters: 32, filter: 1, stride: 2, dtype: fp16",
      "conv, height: 6, width: 6, channels: 8, filters: 8, groups: 2, filter: 1, epilogue: bias",
      "conv, height: 9, width: 9, channels: 32, filters: 20, groups: 1, filter: 3, stride: 2, "
      "padding: 1, weight_dtype: q8_0",
      "conv, height: 3, width: 3, channels: 64, filters: 20, groups: 2, filter: 3, stride: 2, "
      "padding: 1, weight_dtype: mxfp4, epilogue: bias",
      "conv, height: 9, width: 9, channels: 20, filters: 20, filter: 3, padding: 1, dtype: w4a16",
      "conv, batch: 2, height: 13, width: 10, channels: 40, filters: 40, groups: 40, filter: 3, "
      "stride: 2, padding: 1, epilogue: bias",
      "pool, batch: 3, height: 15, width: 15, channels: 50, filter: 3, stride: 2, padding: 1",
      "pool, function: average, height: 7, width: 7, channels: 70, filter: 7");
  INFO(name << ": " << op);
  check_tilings_agree(machine(name), one_op("op: " + op), 6);
}

std::string random_windows(Random& random) {
  const auto groups = random.among<Count>({1, 1, 1, 2, 5});
  std::string keys =
      fmt::format("batch: {}, channels: {}", random.up_to(3), groups * random.up_to(40));
  std::array<Count, 2> taps{}, dilation{}, before{}, after{};
  for (const std::size_t side : {0, 1}) {
    taps.at(side) = random.up_to(5);
    dilation.at(side) = random.up_to(3);
    before.at(side) = random.up_to(5) - 1;
    after.at(side) = random.up_to(5) - 1;
    const Count minimum =
        (taps.at(side) - 1) * dilation.at(side) + 1 - before.at(side) - after.at(side);
    keys += fmt::format(", {}: {}", side == 0 ? "height" : "width",
                        std::max(minimum, random.up_to(20)));
  }
  const std::array stride{random.up_to(5), random.up_to(5)};
  keys += fmt::format(", filter: {}x{}, stride: {}x{}, dilation: {}x{}, padding: [{}, {}, {}, {}]",
                      taps[0], taps[1], stride[0], stride[1], dilation[0], dilation[1], before[0],
                      before[1], after[0], after[1]);
  if (random.between(0, 4) == 0)
    return fmt::format("op: pool, {}, function: {}", keys, random.among({"max", "average"}));
  return fmt::format("op: conv, {}, groups: {}, filters: {}", keys, groups,
                     groups * random.up_to(40));
}

TEST_CASE("random windows compute what the oracle does, however the tiles cut them") {
  const std::string name = GENERATE("npu", "cpu", "a100");
  const Machine chip = machine(name);
  Random random(11);
  for (int i = 0; i < 100; ++i) {
    std::string op = random_windows(random);
    if (op.starts_with("op: conv") && op.find("groups: 1,") != std::string::npos) {
      const Count rows = random.up_to(40);
      op += fmt::format(", tiling: {{tile_m: {}, tile_k: {}}}", rows, random.up_to(70));
    }
    INFO(name << ": " << op);
    check_agrees(chip, one_op(op));
  }
}

TEST_CASE("matmuls on an NPU's lanes, and converted ones, compute what the oracle does") {
  const std::string op = GENERATE(
      "op: matmul, m: 131, n: 257, k: 301",
      "op: attention, heads: 4, kv_heads: 2, head_dim: 40, q_len: 70, kv_len: 150, causal: true",
      "op: conv, height: 9, width: 9, channels: 24, filters: 40, filter: 3, padding: 1");
  INFO(op);
  check_tilings_agree(machine("tpu-v4"), one_op(op + ", dtype: fp16"), 4);
  for (const std::string kernel : {"dot", "outer"}) {
    check_tilings_agree(machine("npu", {"stack.uses_matrix_units=false"}),
                        one_op(fmt::format("{}, dtype: fp8, tiling: {{kernel: {}}}", op, kernel)),
                        4);
  }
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

TEST_CASE("layers that alternate each compute on their own weights") {
  check_agrees(
      machine("npu"),
      workload("llm: {model_type: gemma3, num_hidden_layers: 11, sliding_window: 9, "
               "sliding_window_pattern: 3, head_dim: 16, hidden_size: 32, intermediate_size: 48, "
               "num_attention_heads: 2, num_key_value_heads: 1, vocab_size: 40, prompt_tokens: 11, "
               "output_tokens: 3}"));
}

TEST_CASE("the kernels that a stack adds compute what the oracle does") {
  const Machine timed = machine(
      "h100", {"stack.warm_caches=true", "stack.wide_outputs=true", "stack.fp8_passes=2",
               "stack.fp4_passes=1", "stack.appends_kv=true", "stack.rotates_queries=true"});
  Workload work = workload(
      "ops:\n- {op: matmul, m: 9, n: 70, k: 130, dtype: fp8}\n"
      "- {op: matmul, m: 9, n: 70, k: 128, dtype: nvfp4}\n"
      "- {op: attention, heads: 4, kv_heads: 2, head_dim: 64, q_len: 9, kv_len: 70, causal: true}");
  add_harness_tasks(timed.stack.harness, work);
  add_warmups(timed, work);
  check_agrees(timed, work);
}

/// Runs the last `verb` of the first kernel `times` times, in one iteration of one block.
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

TEST_CASE("dropping or doubling one tile fails", "[long]") {
  const std::string name = GENERATE("npu", "cpu", "a100");
  const std::string op =
      GENERATE("op: matmul, m: 70, n: 90, k: 2100",
               "op: attention, heads: 2, head_dim: 64, q_len: 130, kv_len: 700, causal: true, "
               "tiling: {tile_n: 64, split_k: 1}");
  const Workload work = one_op(op);
  const Machine chip = machine(name);
  const Trace trace = map_workload(chip, work).trace;
  for (const Verb verb : {Verb::matmul, Verb::store}) {
    for (const int times : {0, 1, 2}) {
      INFO(name << ", " << op << ": " << syntax(verb).name << " x " << times);
      CHECK(verify(chip, work, with_one_tile_changed(trace, verb, times)).at(0).status ==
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
  CHECK_THAT(verify(machine("npu"), work, trace).at(0).reason, Contains("values are wrong"));
}

TEST_CASE("a convolution that reads all its taps from one row of the image fails") {
  const Machine cpu = machine("cpu");
  const Workload work = one_op(
      "op: conv, height: 27, width: 27, channels: 16, filters: 8, filter: 3, stride: 4, "
      "tiling: {kernel: dot, tile_m: 1, tile_k: 144}");
  Trace trace = map_workload(cpu, work).trace;
  CHECK(verify(cpu, work, trace).at(0).status == ok);
  std::vector<Expr>& load =
      std::ranges::find(trace.kernels[0].body.statements, Verb::load, &Statement::verb)->values;
  // Of its three rows of three taps, the first now goes on for nine.
  REQUIRE(load[attribute::cols].is(3 * 16));
  load[attribute::rows] = 1;
  load[attribute::cols] = 9 * 16;
  CHECK_THAT(verify(cpu, work, trace).at(0).reason, Contains("values are wrong"));
}

TEST_CASE("windows that are loaded one pixel off fail") {
  const Machine chip = machine(GENERATE("npu", "cpu", "a100"));
  const std::string kind = GENERATE("conv, filters: 24", "conv, filters: 8, groups: 8", "pool");
  const Workload work = one_op(
      "op: " + kind + ", height: 9, width: 9, channels: 8, filter: 3, stride: 2, padding: 1");
  Trace trace = map_workload(chip, work).trace;
  Expr& input = std::ranges::find(trace.main.statements, Verb::run, &Statement::verb)->values[0];
  input = input + row_bytes(Dtype::bf16, 8);
  INFO(chip.name << ", " << kind);
  CHECK_THAT(verify(chip, work, trace).at(0).reason, Contains("values are wrong"));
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
