#include <nlohmann/json.hpp>

#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

const Sets plain_link{"stack.launch_overhead=0",  "clock=1GHz",
                      "link.bandwidth=10GB/s",    "link.latency=100 cycles",
                      "link.packet_payload=100B", "link.packet_header=10B"};

Cycles cycles_of(const std::string& body, const std::string& topology) {
  Sets sets = plain_link;
  sets.push_back("link.topology=" + topology);
  return cycles(replay_text(machine("npu", sets),
                            one_kernel("", "buffer A int8 bytes=1000 slots=4\n" + body)));
}

TEST_CASE("a message takes its packets' time and the latency, for each hop of a ring") {
  const std::string exchange = "send A cols=1000 peer=3\nreceive A cols=1000 peer=3\n";
  CHECK(cycles_of(exchange, "switch") == 110 + 100);
  CHECK(cycles_of(exchange, "ring") == 3 * (110 + 100));
  CHECK(cycles_of("send A cols=1000 peer=1\n" + exchange + "receive A cols=1000 peer=1",
                  "switch") == 2 * 110 + 100);
  CHECK_THAT(error_of([] { cycles_of("receive A cols=8 peer=1", "ring"); }),
             Contains("for a send, which must come first"));
}

TEST_CASE("an all-reduce is bound by hops when small, and by the link's bandwidth when large") {
  const std::string name = GENERATE("npu", "a100");
  const auto timed = [&](const std::string& topology, Count rows, Fidelity fidelity) {
    const Machine chip =
        machine(name, {"link.topology=" + topology, "link.bandwidth=50GB/s", "link.latency=2us",
                       "link.packet_header=0B", "stack.launch_overhead=0"});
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
