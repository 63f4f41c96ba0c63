#include <nlohmann/json.hpp>

#include "sim/runtime/stage_queues.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

TEST_CASE("an all-reduce is bound by hops when small, and by the link's bandwidth when large") {
  const std::string name = GENERATE("npu", "a100");
  const auto timed = [&](const std::string& topology, Count rows, Fidelity fidelity) {
    const Machine chip = machine(
        name, {"link.topology=" + topology, "link.bandwidth=50GB/s", "link.latency=2us",
               "link.packet_header=0B", "stack.launch_overhead=0", "stack.collectives=plain"});
    const RunResult result =
        run(chip, one_op(fmt::format("op: all_reduce, m: {}, n: 4096, chips: 8", rows)), fidelity);
    check_bounds(chip, result.total);
    check_causes(chip, result);
    CHECK(result.total.bottleneck == Bottleneck::link);
    CHECK(real(result.total.cycles[Cause::link]) > 0.6 * real(cycles(result)));
    CHECK(counter(result, "link", "sent_bytes") == rows * 4096 * 2 * 2 * 7 / 8);
    return result.total.time_s;
  };
  CHECK(timed("ring", 1, Fidelity::exact) == Approx(14 * 2e-6).epsilon(0.1));
  CHECK(timed("switch", 1, Fidelity::exact) == Approx(2 * 2e-6).margin(2.5e-6));
  for (const char* topology : {"ring", "switch"}) {
    const double exact = timed(topology, 2048, Fidelity::exact);
    CHECK(exact == Approx(2048 * 4096 * 2 * 1.75 / 50e9).epsilon(0.05));
    CHECK(timed(topology, 2048, Fidelity::fast) == Approx(exact).epsilon(0.02));
  }
}

RunResult split_run(const Sets& sets, Fidelity fidelity = Fidelity::fast) {
  return run(machine("npu"),
             workload("llm: {model: llama-3.1-8b, num_hidden_layers: 4, vocab_size: 1024, "
                      "prompt_tokens: 16, output_tokens: 2}",
                      sets),
             fidelity);
}

TEST_CASE("tensor parallelism shares the work and the memory, and waits for the link", "[long]") {
  const RunResult one = split_run({});
  const RunResult four = split_run({"llm.tensor_parallel=4"});
  CHECK(four.chips == 4);
  CHECK(four.total.macs == one.total.macs);
  CHECK(four.llm->kv_bytes == one.llm->kv_bytes);
  CHECK(real(four.llm->memory_bytes_per_chip) ==
        Approx(real(one.llm->memory_bytes) / 4).epsilon(0.01));
  CHECK(four.total.time_s > one.total.time_s / 4);
  CHECK(four.total.time_s < one.total.time_s / 3);
  CHECK(one.total.cycles[Cause::link] == 0);
  CHECK(four.total.cycles[Cause::link] > 0);
  CHECK(four.area_mm2 == Approx(4 * one.area_mm2));
  for (const OpResult& op : four.ops) check_bounds(machine("npu"), op.figures);
  CHECK_THAT(error_of([] { split_run({"llm.tensor_parallel=3"}); }),
             Contains("must divide the model's 32 heads"));
  CHECK_THAT(error_of([] { run(machine("cpu"), workload("llm", {"llm.tensor_parallel=2"})); }),
             Contains("has no link"));
}

TEST_CASE("a pipeline makes no token sooner, and serves a micro-batch on each stage", "[long]") {
  const RunResult one = split_run({});
  const RunResult alone = split_run({"llm.pipeline_parallel=4"});
  const RunResult full = split_run({"llm.pipeline_parallel=4", "llm.batch=4"});
  CHECK(*alone.llm->tpot_s > *one.llm->tpot_s);
  CHECK(alone.total.bandwidth_utilization() ==
        Approx(one.total.bandwidth_utilization() / 4).epsilon(0.05));
  CHECK(full.total.macs == 4 * one.total.macs);
  CHECK(split_run({"llm.pipeline_parallel=4", "llm.batch=7"}, Fidelity::roofline).total.macs ==
        7 * one.total.macs);
  CHECK(*full.llm->tpot_s == Approx(*alone.llm->tpot_s).epsilon(0.05));
  // The last of four micro-batches starts three stages' times late.
  CHECK(full.llm->ttft_s == Approx(alone.llm->ttft_s * 7 / 4).epsilon(0.05));
  CHECK(split_run({"llm.pipeline_parallel=4", "llm.batch=4"}, Fidelity::roofline).total.time_s <=
        full.total.time_s);
}

TEST_CASE("micro-batches queue behind the slowest stage, from one phase into the next") {
  StageQueues queues(3, 2);
  // The second waits for stage 1 until 5, and leaves stage 2 at 5 + 4 + 2.
  CHECK(queues.run(std::array{1.0, 4.0, 2.0}, 1) == 11);
  // The first is back at 7, waits for stage 2 until 11, and is out of the second's way.
  CHECK(queues.run(std::array{1.0, 1.0, 1.0}, 1) == 3);
  // Three stages have a bubble between two micro-batches; a slow one serves both in each step.
  CHECK(queues.run(std::array{1.0, 1.0, 1.0}, 1000) == 3000);
  CHECK(queues.run(std::array{1.0, 5.0, 1.0}, 1000) == 1000 * 2 * 5);
}

RunResult expert_run(Sets sets) {
  sets.insert(sets.begin(), "llm.batch=8");
  return run(machine("npu", {"link.topology=switch"}),
             workload("llm: {model: mixtral-8x7b, num_hidden_layers: 2, vocab_size: 1024, "
                      "prompt_tokens: 64, output_tokens: 2}",
                      sets),
             Fidelity::roofline);
}

bool has_op(const RunResult& result, const std::string& kind) {
  return std::ranges::count(result.ops, kind, &OpResult::op) > 0;
}

TEST_CASE("data parallelism divides the batch, and copies the weights") {
  const RunResult quarter = expert_run({"llm.batch=2"});
  const RunResult four = expert_run({"llm.data_parallel=4"});
  CHECK(four.chips == 4);
  CHECK(four.total.time_s == quarter.total.time_s);
  CHECK(four.total.macs == 4 * quarter.total.macs);
  CHECK(four.llm->kv_bytes == 4 * quarter.llm->kv_bytes);
  CHECK(four.llm->weight_bytes == 4 * quarter.llm->weight_bytes);
  CHECK(four.llm->memory_bytes_per_chip == quarter.llm->memory_bytes_per_chip);
}

TEST_CASE("expert parallelism holds each expert once, and sends tokens only between replicas") {
  const RunResult one = expert_run({});
  const RunResult inside = expert_run({"llm.tensor_parallel=4", "llm.expert_parallel=2"});
  const Sets layout{"llm.tensor_parallel=2", "llm.data_parallel=4", "llm.expert_parallel=8"};
  const RunResult across = expert_run(layout);
  constexpr double experts = 2.0 * 8 * 3 * 4096 * 14336 * 2;
  const double others = real(one.llm->weight_bytes) - experts;
  CHECK(real(inside.llm->weight_bytes) == Approx(experts + others).epsilon(1e-3));
  CHECK(real(across.llm->weight_bytes) == Approx(experts + 4 * others).epsilon(1e-3));
  for (const RunResult* split : {&inside, &across})
    CHECK(real(split->total.macs) == Approx(real(one.total.macs)).epsilon(1e-3));
  CHECK_FALSE(has_op(inside, "all_to_all"));
  CHECK(has_op(across, "all_to_all"));
  Sets skewed = layout;
  skewed.emplace_back("llm.routing_skew=3");
  CHECK(expert_run(skewed).llm->ttft_s > 1.1 * across.llm->ttft_s);
}

TEST_CASE("a layout that cannot work is an error that names the rule") {
  const auto error = [](const Sets& sets) { return error_of([&] { expert_run(sets); }); };
  CHECK_THAT(error({"llm.expert_parallel=4"}),
             Contains("must divide tensor_parallel x data_parallel, 1,"));
  CHECK_THAT(error({"llm.expert_parallel=3", "llm.data_parallel=3"}), Contains("8 experts"));
  CHECK_THAT(error({"llm.num_experts=6", "llm.expert_parallel=3", "llm.tensor_parallel=2",
                    "llm.data_parallel=3"}),
             Contains("or be a multiple of it"));
  CHECK_THAT(error({"llm.model=llama-2-7b", "llm.expert_parallel=2", "llm.data_parallel=2"}),
             Contains("needs a model with experts"));
  CHECK_THAT(error_of([] {
               run(machine("npu", {"link.node_size=2"}), workload("llm", {"llm.tensor_parallel=4"}),
                   Fidelity::fast);
             }),
             Contains("4 chips take 2 nodes, and no network joins them"));
}

TEST_CASE("capacity finds the batch after which a limit breaks", "[long]") {
  const std::vector<std::string> job{"npu",      "llm",
                                     "--format", "json",
                                     "--set",    "llm.num_hidden_layers=1",
                                     "--set",    "llm.vocab_size=256",
                                     "--set",    "llm.cached_tokens=8000",
                                     "--set",    "llm.prompt_tokens=1",
                                     "--set",    "llm.output_tokens=2",
                                     "--set",    "llm.intermediate_size=512"};
  const auto ask = [&](const std::string& command, const std::vector<std::string>& more) {
    std::vector<std::string> words{command};
    for (const auto* part : {&job, &more}) words.insert(words.end(), part->begin(), part->end());
    return run_xsim(words);
  };
  const auto llm_at = [&](Count batch, const char* fidelity) {
    return nlohmann::json::parse(
        ask("run", {"--set", fmt::format("llm.batch={}", batch), "--fidelity", fidelity})
            .out)["llm"];
  };
  const auto found = nlohmann::json::parse(ask("capacity", {"--tpot", "1ms"}).out);
  const Count batch = found["batch"];
  CHECK(found["limited_by"] == "tpot");
  CHECK(llm_at(batch, "fast")["tpot_s"] <= 1e-3);
  CHECK(llm_at(batch + 1, "fast")["tpot_s"] > 1e-3);
  const Count fitting = found["largest_batch_that_fits"];
  CHECK(llm_at(fitting, "roofline")["fits"] == true);
  CHECK(llm_at(fitting + 1, "roofline")["fits"] == false);
  CHECK(ask("capacity", {"--tpot", "1us"}).exit_code == 1);
  CHECK_THAT(ask("capacity", {"--tpot", "50"}).err, Contains("--tpot") && Contains("no unit"));
}

}  // namespace
}  // namespace xsim::test
