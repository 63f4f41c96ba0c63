#include "sim/studies/run/study.hpp"

#include "sim/studies/common/scenario.hpp"
#include "sim/studies/common/tilings.hpp"
#include "sim/studies/run/checked_run.hpp"
#include "sim/studies/run/recorded_run.hpp"

namespace xsim::studies {

RunResponse run(const RunRequest& request, const Observer& observer) {
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  Simulator simulator(scenario.machine());
  const Workload workload = scenario.workload();
  const std::optional<SavedTilings> tilings = saved_tilings(request.tilings);
  if (tilings && request.fidelity == Fidelity::roofline)
    throw InputError({"--tilings"}, "the roofline is the same for every tiling");
  Monitor monitor(observer);
  RunOptions options = monitor.run_options(request.fidelity, request.jobs);
  options.tilings = tilings ? &*tilings : nullptr;
  return recorded_run(simulator.machine(), request.recording, std::move(options), monitor,
                      [&](const RunOptions& all) { return checked_run(simulator, workload, all); });
}

}  // namespace xsim::studies
