#include "sim/input/bundled.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

TEST_CASE("no bundled workload beats the roofline, and its accounts add up", "[long]") {
  const Machine chip = machine("npu");
  for (const std::string& name : bundled_names(workload_search_path())) {
    INFO(name);
    const RunResult result = run(chip, workload(name), Fidelity::fast);
    const RunResult roofline = run(chip, workload(name), Fidelity::roofline);
    for (std::size_t i = 0; i < result.ops.size(); ++i) {
      INFO(result.ops[i].name);
      check_bounds(chip, result.ops[i].figures);
      CHECK(result.ops[i].figures.roofline_time_s == roofline.ops[i].figures.time_s);
    }
    check_causes(chip, result);
    check_peaks(chip, result);
    check_conservation(chip, result);
  }
}

TEST_CASE("no random op on a random machine beats the roofline, and its accounts add up",
          "[long]") {
  Random random(4);
  for (int i = 0; i < 400; ++i) {
    const std::string config = random_machine(random);
    const std::string keys = random_op(random);
    CAPTURE(config, keys);
    const Machine chip = machine(config);
    const RunResult result = run(chip, one_op(keys), i % 4 == 0 ? Fidelity::fast : Fidelity::exact);
    check_bounds(chip, result.total);
    check_causes(chip, result);
    check_peaks(chip, result);
    check_conservation(chip, result);
    if (keys.starts_with("op: matmul"))
      CHECK(counter(result, "array", "macs") == result.total.macs);
    CHECK(counter(result, "array", "macs") >= result.total.macs);
  }
}

TEST_CASE("a large square matmul is within 10% of the compute roof") {
  const Figures figures =
      run(machine("npu"), one_op("op: matmul, m: 4096, n: 4096, k: 4096")).total;
  constexpr double roof_s = 2.0 * 4096 * 4096 * 4096 / 163.84e12;
  CHECK(figures.roofline_time_s == Approx(roof_s));
  CHECK(figures.time_s <= 1.10 * roof_s);
  CHECK(figures.bottleneck == Bottleneck::compute);
}

TEST_CASE("a large GEMV is within 15% of the memory roof") {
  const Figures figures = run(machine("npu"), one_op("op: matmul, m: 1, n: 8192, k: 8192")).total;
  constexpr double roof_s = 2.0 * (8192 * 8192 + 2 * 8192) / 921.6e9;
  CHECK(figures.roofline_time_s == Approx(roof_s));
  CHECK(figures.time_s <= 1.15 * roof_s);
  CHECK(figures.bottleneck == Bottleneck::memory);
}

TEST_CASE("a tiny op behind a slow launch is bound by overhead") {
  const Figures figures =
      run(machine("npu", {"stack.launch_overhead=8us"}), one_op("op: elementwise, n: 64")).total;
  CHECK(figures.cycles[Cause::launch] == 10'000);
  CHECK(figures.bottleneck == Bottleneck::overhead);
}

}  // namespace
}  // namespace xsim::test
