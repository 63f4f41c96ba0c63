#include "sim/studies/crossover/search_request.hpp"

#include "sim/base/text.hpp"

namespace xsim::studies {
namespace {

void warn_of_replaced_keys(const std::vector<Override>& keys, const Axis& axis,
                           const Node& workload, Monitor& monitor) {
  for (const Override& change : keys) {
    if (axis.replaces(change, workload))
      monitor.warn(change.value.where.text() + ": this has no effect, since the axis sets it");
  }
}

}  // namespace

std::vector<Variant> usual_variants(const SearchRequest& request) {
  std::vector<Variant> variants;
  for (Scenario& scenario : read_scenarios(request.machines, request.workload, request.overrides)) {
    scenario.document.expect_map("a workload");
    variants.push_back({std::move(scenario)});
  }
  return variants;
}

SearchResponse search_along(const Axis& axis, const std::vector<Contest>& contests,
                            const Variant& usual, const SearchRequest& request, Monitor& monitor) {
  const Evidence& evidence = request.evidence;
  if (!evidence.device.empty() && evidence.measurements.empty())
    throw InputError({"--device"}, "this picks rows of --measurements");
  warn_of_replaced_keys(request.overrides.keys, axis, usual.document, monitor);
  Findings found = run_contests(contests, axis, evidence, request.fidelity,
                                monitor.workers(request.jobs, "simulated", "runs in this round"));
  monitor.warn_of_inputs(usual.machine_at(axis, axis.from), usual.first_workload(axis));
  if (!evidence.measurements.empty()) {
    monitor.warn_of_each(
        read_measurements(evidence.measurements, evidence.device, found.contests.front().machine)
            .warnings);
  }
  monitor.warn_of_each(found.warnings);
  return {monitor.response(), std::move(found)};
}

}  // namespace xsim::studies
