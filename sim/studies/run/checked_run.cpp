#include "sim/studies/run/checked_run.hpp"

#include "sim/studies/run/budget.hpp"

namespace xsim {

RunResult checked_run(const Machine& machine, const Workload& workload, const RunOptions& options) {
  // First, so that a bad budget costs no simulation.
  const Budgets budgets(workload);
  RunResult result = simulate(machine, workload, options);
  budgets.check(result, machine.peak_bandwidth());
  return result;
}

}  // namespace xsim
