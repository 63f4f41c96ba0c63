#include "sim/cli/command.hpp"

namespace xsim {

void run_command(const Arguments& arguments) {
  const Machine machine = machine_from(arguments.config, arguments);
  const Workload workload = workload_from(arguments);
  simulate_and_report(arguments, Fidelity::fast, [&](const RunOptions& options) {
    return simulate(machine, workload, options);
  });
}

}  // namespace xsim
