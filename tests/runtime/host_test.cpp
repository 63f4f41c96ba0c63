#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

LlmResult tiny_llm_with(const Sets& stack, Fidelity fidelity) {
  return run(machine("npu", stack), workload("tiny-llm", {"llm.batch=3"}), fidelity).llm.value();
}

TEST_CASE("the host prepares a step while the chip runs the one before", "[serving]") {
  const Fidelity fidelity = GENERATE(Fidelity::exact, Fidelity::fast);
  const double chip_s = tiny_llm_with({}, fidelity).tpot_s.value();
  REQUIRE(chip_s < 500e-6);
  const auto tpot_s = [&](const Sets& stack) {
    return tiny_llm_with(stack, fidelity).tpot_s.value();
  };
  CHECK(tpot_s({"stack.step_preparation=1us"}) == chip_s);
  CHECK(tpot_s({"stack.step_preparation=1ms", "stack.sampling_overhead=100us"}) == Approx(1e-3));
  CHECK(tpot_s({"stack.step_preparation=1ms", "stack.sampling_overhead=2ms",
                "stack.sequence_overhead=1ms"}) == Approx(chip_s + 5e-3).margin(chip_s / 20));
}

TEST_CASE("an engine costs a model that does not generate nothing", "[serving]") {
  const Workload bert = workload("bert", {"llm.num_hidden_layers=1", "llm.prompt_tokens=8"});
  CHECK(cycles(run(machine("npu", {"stack.engine=vllm"}), bert, Fidelity::fast)) ==
        cycles(run(machine("npu"), bert, Fidelity::fast)));
}

TEST_CASE("the presets have a current engine, and the old stacks their own overhead", "[serving]") {
  for (const auto& [chip, old] :
       {std::pair("a100", "stack=engine-ampere"), {"h100", "stack=engine-hopper"}}) {
    const Host current = machine(chip).stack.host;
    CHECK(current.step_overhead.femtoseconds == 0);
    CHECK(current.step_preparation.femtoseconds > 0);
    const Host released = machine(chip, {old}).stack.host;
    CHECK(released.step_overhead.femtoseconds > 0);
    CHECK(released.step_preparation.femtoseconds == 0);
  }
  CHECK(machine("h100", {"stack.step_preparation=3ns"}).stack.host.step_preparation.femtoseconds ==
        3'000'000);
  CHECK_THAT(error_of([] { machine("h100", {"stack.engine=vlm"}); }),
             Contains(R"(did you mean "vllm")"));
}

}  // namespace
}  // namespace xsim::test
