#include "sim/compile/mapper.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

const char* const small_chip = R"(
clock: 1 GHz
nominal_clock: 1 GHz
threshold_voltage: 0.25 V
min_voltage: 0.3 V
leakage: 0 W
components:
  array: {type: systolic, rows: 16, cols: 16, overlap_folds: true, mac_energy: {bf16: 1 pJ}}
  buffer: {type: scratchpad, size: 1 MiB}
  memory: {type: ideal_memory, bandwidth: 1000 GB/s, latency: 10 ns}
)";

const char* const square = "op: matmul, m: 512, n: 512, k: 512";

Sets limited_to(double watts) { return {fmt::format("tdp={}W", watts), "throttles=true"}; }

TEST_CASE("a chip that throttles runs as one that was built for its lower clock") {
  const Fidelity fidelity = GENERATE(Fidelity::exact, Fidelity::fast);
  const Workload work = one_op(square);
  const RunResult free = run(machine(small_chip), work, fidelity);
  const double limit = free.total.power_w() / 2;
  const RunResult held = run(machine(small_chip, limited_to(limit)), work, fidelity);
  const double hertz = held.ops[0].throttled_hz.value();
  CHECK(held.total.power_w() <= limit);
  CHECK(held.total.power_w() > 0.95 * limit);
  // Half of the power is more than half of the clock, since the voltage falls too.
  CHECK(hertz > 0.6e9);
  CHECK(hertz < 0.85e9);
  CHECK(held.warnings.empty());

  const RunResult built =
      run(machine(small_chip, {fmt::format("clock={}Hz", hertz)}), work, fidelity);
  CHECK(held.total.time_s == Approx(built.total.time_s).epsilon(0.001));
  CHECK(held.total.energy_j == Approx(built.total.energy_j).epsilon(0.001));
  CHECK(cycles(held) == Approx(held.total.time_s * 1e9));
  double joules = 0;
  for (const ComponentResult& component : held.components) joules += component.energy_j;
  CHECK(joules == Approx(held.total.energy_j));
  Cycles charged = 0;
  for (const std::string_view cause : cause_names)
    charged += counter(held, "array", std::string(cause) + "_cycles");
  CHECK(charged == cycles(held));
}

TEST_CASE(
    "fast carries a run over to a nearby clock, within its interval and with the host's time") {
  Sets sets{"stack.op_overhead=50us"};
  const RunResult free = run(machine(small_chip, sets), one_op(square), Fidelity::fast);
  std::ranges::copy(limited_to(0.8 * free.total.power_w()), std::back_inserter(sets));
  const RunResult held = run(machine(small_chip, sets), one_op(square), Fidelity::fast);
  const RunResult exact = run(machine(small_chip, sets), one_op(square), Fidelity::exact);
  CHECK(held.total.time_s > 1.05 * free.total.time_s);
  CHECK(held.total.margin_s > free.total.margin_s);
  CHECK(held.total.time_s == Approx(exact.total.time_s).margin(held.total.margin_s));
  CHECK(held.total.host_s == Approx(free.total.host_s).epsilon(0.001));
}

TEST_CASE("a throttled run has its trace's time, and no less energy than its roofline") {
  const double limit = run(machine(small_chip), one_op(square)).total.power_w() / 4;
  Simulator simulator(machine(small_chip, limited_to(limit)));
  Workload work = one_op(square);
  const RunResult held = simulator.run(work, {Fidelity::exact});
  CHECK(simulator.run(work, {Fidelity::roofline}).total.energy_j <= held.total.energy_j);
  simulator.prepare(work);
  const RunResult replayed =
      simulator.replay(map_workload(simulator.machine(), work).trace, {Fidelity::exact});
  CHECK(replayed.ops[0].throttled_hz == held.ops[0].throttled_hz.value());
  CHECK(cycles(replayed) == cycles(held));
}

TEST_CASE("a run within the power limit keeps the highest clock") {
  const RunResult free = run(machine(small_chip), one_op(square));
  const RunResult held =
      run(machine(small_chip, limited_to(1.01 * free.total.power_w())), one_op(square));
  CHECK(!held.ops[0].throttled_hz);
  CHECK(cycles(held) == cycles(free));
}

TEST_CASE("a rest as long as the run halves its mean power") {
  const RunResult free = run(machine(small_chip), one_op(square));
  const auto is_throttled = [&](double share_of_power) {
    Sets sets = limited_to(share_of_power * free.total.power_w());
    sets.push_back(fmt::format("stack.rest={}cycles", cycles(free)));
    return run(machine(small_chip, sets), one_op(square)).ops[0].throttled_hz.has_value();
  };
  CHECK(!is_throttled(0.51));
  CHECK(is_throttled(0.48));
}

TEST_CASE("a power limit that no clock holds gets a warning, and one without a tdp an error") {
  const RunResult held = run(machine(small_chip, limited_to(1e-6)), one_op(square));
  CHECK(held.ops[0].throttled_hz == Approx(0.2e9));
  REQUIRE(held.warnings.size() == 1);
  CHECK_THAT(held.warnings[0], Contains("no clock keeps the power within"));
  CHECK_THAT(error_of([] { machine(small_chip, {"throttles=true"}); }), Contains("needs a tdp"));
}

TEST_CASE("a model's prefill is throttled and its decoding is not", "[long]") {
  const auto with = [](const char* throttles, const char* tokens) {
    return run(machine("h100", {throttles, "tdp=500W"}),
               workload("llm", {"llm.num_hidden_layers=4", "llm.prompt_tokens=2048", tokens}),
               Fidelity::fast);
  };
  const RunResult free = with("throttles=false", "llm.output_tokens=4");
  const RunResult held = with("throttles=true", "llm.output_tokens=4");
  CHECK(held.ops.front().throttled_hz);
  CHECK(!held.ops.back().throttled_hz);
  CHECK(held.llm->ttft_s > 1.05 * free.llm->ttft_s);
  CHECK(held.llm->tpot_s.value() == Approx(free.llm->tpot_s.value()));
  CHECK(with("throttles=true", "llm.output_tokens=1").llm->ttft_s ==
        Approx(held.llm->ttft_s).epsilon(0.01));
}

}  // namespace
}  // namespace xsim::test
