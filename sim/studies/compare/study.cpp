#include "sim/studies/compare/study.hpp"

#include <algorithm>

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/common/scenario.hpp"

namespace xsim::studies {
namespace {

std::vector<Machine> uniquely_named_machines(const std::vector<Scenario>& scenarios) {
  std::vector<Machine> machines;
  for (const Scenario& scenario : scenarios) {
    Machine machine = scenario.machine();
    const std::string name = machine.name;
    for (int copy = 2; std::ranges::count(machines, machine.name, &Machine::name) > 0; ++copy)
      machine.name = name + " (" + std::to_string(copy) + ')';
    machines.push_back(std::move(machine));
  }
  return machines;
}

}  // namespace

CompareResponse compare(const CompareRequest& request, const Observer& observer) {
  const std::vector<Scenario> scenarios =
      read_scenarios(request.machines, request.workload, request.overrides);
  std::vector<Machine> machines = uniquely_named_machines(scenarios);
  const Workload workload = scenarios.front().workload();
  Monitor monitor(observer);
  std::vector<RunResult> results;
  results.reserve(machines.size());
  for (const Machine& machine : machines) {
    results.push_back(
        simulate(machine, workload, monitor.run_options(request.fidelity, request.jobs)));
    monitor.warn_of_each(results.back().warnings, machine.name + ": ");
  }
  return {monitor.response(), std::move(machines), std::move(results)};
}

}  // namespace xsim::studies
