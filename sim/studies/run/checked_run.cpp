#include "sim/studies/run/checked_run.hpp"

#include "sim/machine/scalesim_config.hpp"
#include "sim/studies/run/budget.hpp"

namespace xsim {

std::optional<Precision> topology_precision(const std::string& config) {
  if (!is_scalesim_config(config)) return std::nullopt;
  // In SCALE-Sim every value is a byte.
  return Precision{Dtype::int8, Dtype::int8, Dtype::int8};
}

RunResult checked_run(const Machine& machine, const Workload& workload, const RunOptions& options) {
  // First, so that a bad budget costs no simulation.
  const Budgets budgets(workload);
  RunResult result = simulate(machine, workload, options);
  budgets.check(result, machine.peak_bandwidth());
  return result;
}

}  // namespace xsim
