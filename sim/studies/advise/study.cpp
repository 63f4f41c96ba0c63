#include "sim/studies/advise/study.hpp"

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/common/scenario.hpp"

namespace xsim::studies {

AdviseResponse advise(const AdviseRequest& request, const Observer& observer) {
  if (request.fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "the roofline has no stalls to explain; use fast or exact");
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const Machine machine = scenario.machine();
  const Workload workload = scenario.workload();
  Monitor monitor(observer);
  const RunResult run =
      simulate(machine, workload, monitor.run_options(request.fidelity, request.jobs));
  monitor.warn_of_each(run.warnings);

  Advice advice{run, diagnose(run, machine.find(Role::matrix_unit) != nullptr)};
  const auto run_with = [&](const Overrides& changes) {
    Scenario changed = scenario;
    changed.apply(changes);
    return simulate(changed.machine(), changed.workload(), {request.fidelity});
  };
  try_remedies(
      advice,
      remedies_for({machine, workload, run, advice.diagnosis.shares, request.overrides.dims}),
      request.max_remedies, monitor.workers(request.jobs, "simulated", "remedies"), run_with);
  return {monitor.response(), std::move(advice)};
}

}  // namespace xsim::studies
