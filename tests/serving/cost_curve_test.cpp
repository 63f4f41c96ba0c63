#include "sim/serving/costs/cost_curve.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a curve simulates only anchors, and follows the planner's steps", "[serving]") {
  constexpr std::array<Count, 2> anchors{1, 16};
  const auto waves = [](Count size) { return real(ceil_div(size, 16)); };
  std::vector<Count> simulated;
  serving::CostCurve::Source source{[&](Count size) {
    simulated.push_back(size);
    return serving::Cost{3 * waves(size), real(size)};
  }};
  CHECK(serving::CostCurve(anchors, source).at(17).seconds == Approx(3 + 9.0 / 48));
  simulated.clear();
  source.estimate = waves;
  serving::CostCurve curve(anchors, source);
  for (const Count size : {17, 32, 33, 64, 129})
    CHECK(curve.at(size).seconds == Approx(3 * waves(size)));
  CHECK(simulated == std::vector<Count>{16, 64, 256});
}

}  // namespace
}  // namespace xsim::test
