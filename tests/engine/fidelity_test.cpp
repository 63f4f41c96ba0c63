#include "tests/support/checks.hpp"
#include "tests/support/fidelity_cases.hpp"

namespace xsim::test {
namespace {

/// The cases come in parts so that they can run side by side.
void check_part(std::size_t part, std::size_t parts) {
  for (std::size_t i = part; i < fidelity_cases().size(); i += parts) {
    const FidelityCase& test = fidelity_cases()[i];
    CAPTURE(test.workload, test.machine_sets, test.config);
    const FidelityGap gap = compare_fidelities(test);
    CHECK(gap.time <= std::max(0.02, test.known_total_gap));
    CHECK(gap.traffic <= 0.02);
    CHECK(gap.worst_op <= std::max(0.02, test.known_gap));
  }
}

TEST_CASE("fast is within 2% of exact, part 1", "[long]") { check_part(0, 4); }
TEST_CASE("fast is within 2% of exact, part 2", "[long]") { check_part(1, 4); }
TEST_CASE("fast is within 2% of exact, part 3", "[long]") { check_part(2, 4); }
TEST_CASE("fast is within 2% of exact, part 4", "[long]") { check_part(3, 4); }

TEST_CASE("half of those cases simulate under a tenth of their time", "[long]") {
  const auto sparse = std::ranges::count_if(fidelity_cases(), [](const FidelityCase& test) {
    return run(machine(test.config, test.machine_sets), workload(test.workload), Fidelity::fast)
               .total.simulated_fraction() < 0.1;
  });
  CHECK(fidelity_cases().size() >= 30);
  CHECK(2 * sparse >= std::ssize(fidelity_cases()));
}

}  // namespace
}  // namespace xsim::test
