#include "sim/sampling/loop_variation.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/output.hpp"

namespace xsim::test {
namespace {

double simulated_s(const Figures& figures) { return figures.simulated_fraction() * figures.time_s; }

TEST_CASE("a matmul of ten times the side needs the real memory for no more than thrice as long") {
  const Machine chip = machine("npu");
  const auto cube = [&](Count side) {
    return run(chip, one_op(fmt::format("op: matmul, m: {0}, n: {0}, k: {0}", side)),
               Fidelity::fast);
  };
  const RunResult large = cube(40960);
  CHECK(simulated_s(large.total) <= 3 * simulated_s(cube(4096).total));
  check_bounds(chip, large.total);
  check_causes(chip, large);
  check_conservation(chip, large);
}

TEST_CASE("a long stream takes its pace from the memory's timing, not from its peak") {
  const Workload gemv = one_op("op: matmul, m: 1, n: 16384, k: 4096");
  const double usual_s = run(machine("npu"), gemv, Fidelity::fast).total.time_s;
  const Machine slower = machine("npu", {"hbm.refresh=all_bank"});
  const double slower_s = run(slower, gemv, Fidelity::fast).total.time_s;
  CHECK(slower_s > 1.05 * usual_s);
  CHECK(slower_s == Approx(run(slower, gemv, Fidelity::exact).total.time_s).epsilon(0.02));
}

TEST_CASE("a batch of causal attention is sampled by whole sequences", "[long]") {
  const Workload attention = one_op(
      "op: attention, batch: 8, heads: 32, kv_heads: 8, head_dim: 128, q_len: 2048, kv_len: 2048, "
      "causal: true");
  const Figures fast = run(machine("npu"), attention, Fidelity::fast).total;
  CHECK(fast.simulated_fraction() < 0.3);
  CHECK(fast.time_s == Approx(run(machine("npu"), attention).total.time_s).epsilon(0.02));
}

TEST_CASE("a launch that loads and computes in turn is not taken for a stream", "[long]") {
  const Machine chip = machine("npu", {"buffer.size=16MiB", "hbm.channels=8", "stack.buffering=2"});
  const Workload attention = one_op(
      "op: attention, batch: 4, heads: 24, kv_heads: 6, head_dim: 128, q_len: 2, kv_len: 7118, "
      "causal: true");
  CHECK(run(chip, attention, Fidelity::fast).total.time_s ==
        Approx(run(chip, attention).total.time_s).epsilon(0.02));
}

TEST_CASE("a loop's spread is that of the sizes that it passes, not of the addresses") {
  const Trace trace = trace_from(
      "xsim-trace 1\nkernel k(tensor x, size n)\nbuffer A int8 bytes=4096\n"
      "load A cols=n address=x\nend\n"
      "for i = 0 to 51\nlet length = 1000+2*i\nrun k x=4096*i n=length\nend\n"
      "for j = 0 to 51\nrun k x=4096*j n=1000\nend\n");
  const std::vector<Statement>& statements = trace.main.statements;
  const std::size_t first =
      std::ranges::find(statements, Verb::loop, &Statement::verb) - statements.begin();
  const std::size_t second = statements[first].partner + 1;
  const std::vector<Count> variables(trace.main.variables.size());
  CHECK(variation_in(trace, first) == Variation::sizes);
  CHECK(spread_of_sizes(trace, first, variables, 0, 1, 51) == Approx(0.1));
  CHECK(variation_in(trace, second) == Variation::addresses);
}

TEST_CASE("a loop's spread sees inner loops, and the difference of two sizes") {
  const std::string sizes = GENERATE("first=0 last=1000+10*i*j", "first=1000000 last=1001000+10*i");
  const Trace trace = trace_from(
      "xsim-trace 1\nkernel k(size first, size last)\nbuffer A int8 bytes=4096\n"
      "load A cols=last-first address=0\nend\n"
      "for i = 0 to 51\nfor j = 0 to 2\nrun k " +
      sizes + "\nend\nend\n");
  const std::vector<Statement>& statements = trace.main.statements;
  const std::size_t loop =
      std::ranges::find(statements, Verb::loop, &Statement::verb) - statements.begin();
  CHECK(spread_of_sizes(trace, loop, std::vector<Count>(trace.main.variables.size()), 0, 1, 51) ==
        Approx(0.5));
}

TEST_CASE("an opening that cannot grow does not keep the paced sampler searching", "[long]") {
  if (!has_reference_data()) return;
  const Machine chip = machine(shared_path("cases/machines/edge.yaml"), {"buffer.size=64KiB"});
  const Workload prefill = workload(shared_path("cases/engine/prefill_attention.yaml"));
  CHECK(run(chip, prefill, Fidelity::fast).total.simulated_fraction() < 0.1);
}

TEST_CASE("the intervals of an LLM's first token and of its steps add up to the total's") {
  const auto run = json_of({"npu", "tiny-llm", "--set", "llm.output_tokens=41"});
  const auto width = [&](const char* part, const std::string& name) {
    return run[part][name + "_high_s"].get<double>() - run[part][name + "_low_s"].get<double>();
  };
  CHECK(width("llm", "tpot") > 0);
  CHECK(width("llm", "ttft") + 40 * width("llm", "tpot") == Approx(width("total", "time")));
}

}  // namespace
}  // namespace xsim::test
