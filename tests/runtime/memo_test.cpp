#include <sstream>

#include "sim/report/report.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

std::string json_of(const RunResult& result) {
  std::ostringstream text;
  write_json(result, text);
  return text.str();
}

TEST_CASE("a simulator reuses its tilings and launches, and gives what a new one does") {
  const Machine chip = machine(GENERATE("npu", "t4"));
  const Workload large = one_op("op: matmul, m: 1, n: 4096, k: 8192");
  const Workload other = one_op("op: matmul, m: 1, n: 4096, k: 8192, epilogue: relu");
  Simulator simulator(chip);
  const std::string first = json_of(simulator.run(large));
  CHECK(json_of(simulator.run(other)) == json_of(simulate(chip, other)));
  CHECK(simulator.reused_tilings() == 0);
  CHECK(simulator.reused_launches() == 0);
  CHECK(json_of(simulator.run(large)) == first);
  CHECK(simulator.reused_tilings() == 1);
  CHECK(simulator.reused_launches() > 0);
}

}  // namespace
}  // namespace xsim::test
