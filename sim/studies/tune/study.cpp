#include "sim/studies/tune/study.hpp"

#include "sim/runtime/tune.hpp"
#include "sim/studies/common/monitor.hpp"
#include "sim/studies/common/scenario.hpp"

namespace xsim::studies {

TuneResponse tune(const TuneRequest& request, const Observer& observer) {
  if (request.fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "the roofline is the same for every tiling");
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const Machine machine = scenario.machine();
  const Workload workload = scenario.workload();
  Monitor monitor(observer);
  monitor.warn_of_inputs(machine, workload);
  return {monitor.response(),
          xsim::tune(machine, workload, request.candidates, request.fidelity, {request.jobs})};
}

}  // namespace xsim::studies
