#include <fmt/format.h>

#include <iostream>

#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/fidelity_cases.hpp"
#include "tests/support/statistics.hpp"

namespace xsim::test {
namespace {

void report(const std::string& title, const std::vector<FidelityCase>& cases) {
  if (cases.empty()) return;
  std::cout << "  time  traffic  worst op  simulated  " << title << '\n';
  std::vector<double> times;
  double worst = 0;
  int sparse = 0;
  for (const FidelityCase& test : cases) {
    const FidelityGap gap = compare_fidelities(test);
    times.push_back(gap.time);
    worst = std::max({worst, gap.time, gap.traffic, gap.worst_op});
    sparse += gap.simulated_fraction < 0.1 ? 1 : 0;
    std::cout << fmt::format("{:5.2f}%  {:6.2f}%  {:7.2f}%  {:8.1f}%  {} {}{}", 100 * gap.time,
                             100 * gap.traffic, 100 * gap.worst_op, 100 * gap.simulated_fraction,
                             test.workload, fmt::join(test.machine_sets, " "),
                             test.config == "npu" ? "" : "(another memory)")
              << '\n'
              << std::flush;
  }
  std::cout << fmt::format(
      "{} cases: median gap in time {:.2f}%, worst of any gap {:.2f}% (goal 2%: {}); {} simulate "
      "under 10%\n\n",
      cases.size(), 100 * median(times), 100 * worst, verdict(worst <= 0.02), sparse);
}

}  // namespace

void benchmark_fidelity(int random_cases) {
  report("fast against exact, chosen cases", fidelity_cases());
  std::vector<FidelityCase> cases;
  cases.reserve(random_cases);
  for (int seed = 0; seed < random_cases; ++seed) cases.push_back(random_fidelity_case(seed));
  report("fast against exact, random cases", cases);
}

}  // namespace xsim::test
