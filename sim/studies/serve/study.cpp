#include "sim/studies/serve/study.hpp"

namespace xsim::studies {

ServeResponse serve(const ServeRequest& request, const Observer& observer) {
  const Scenario scenario = read_scenario(request.machine, request.workload, request.overrides);
  const ServingCase served = read_serving_case(scenario, read_machine_of(scenario));
  Monitor monitor(observer);
  CostLibrary library(request.fidelity, request.jobs, request.cache, monitor);
  ServingRun run = run_serving(served, traffic_of(served), library, request.recording);
  monitor.warn_of_each(run.warnings);
  return {monitor.response(), std::move(run)};
}

}  // namespace xsim::studies
