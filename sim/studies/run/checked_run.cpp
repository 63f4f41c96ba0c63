#include "sim/studies/run/checked_run.hpp"

#include "sim/studies/run/budget.hpp"

namespace xsim {

RunResult checked_run(Simulator& simulator, const Workload& workload, const RunOptions& options) {
  // Parse the budgets first, so that a bad one fails before the simulation.
  const Budgets budgets(workload);
  RunResult result = simulator.run(workload, options);
  budgets.check(result, simulator.machine().peak_bandwidth());
  return result;
}

}  // namespace xsim
