#include "sim/cli/flags.hpp"
#include "sim/cli/reported_run.hpp"
#include "sim/studies/run/checked_run.hpp"

namespace xsim {
namespace {

void run_command(const Arguments& arguments) {
  const Machine machine = machine_from(arguments.config, arguments);
  const Workload workload = workload_from(arguments);
  simulate_and_report(
      machine, arguments, arguments.fidelity.value_or(Fidelity::fast),
      [&](const RunOptions& options) { return checked_run(machine, workload, options); });
}

const RegisteredCommand run_entry(
    {0, "run", "How long does a workload take, and why? (The word may be left out.)",
     [](Flags& flags) {
       flags.machine().workload().simulation("fast").tilings().jobs();
       return run_command;
     }});

}  // namespace
}  // namespace xsim
