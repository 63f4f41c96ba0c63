#include "sim/studies/crossover/search_request.hpp"

#include "sim/base/text.hpp"
#include "sim/studies/crossover/sentence.hpp"
#include "sim/studies/crossover/timers.hpp"

namespace xsim::studies {

std::vector<Variant> usual_variants(const SearchRequest& request) {
  std::vector<Variant> variants;
  for (Scenario& scenario : read_scenarios(request.machines, request.workload, request.overrides)) {
    scenario.document.expect_map("a workload");
    variants.push_back({std::move(scenario)});
  }
  return variants;
}

void warn_of_replaced_keys(const SearchRequest& request, const Axis& axis, const Variant& usual,
                           Monitor& monitor) {
  for (const Override& change : request.overrides.keys) {
    if (usual.is_undone(change, axis))
      monitor.warn(change.value.where.text() + ": this has no effect, since the axis sets it");
  }
}

Timer batch_timer(const SearchRequest& request, const Axis& axis, Metric metric, Monitor& monitor) {
  return simulated_timer(axis, metric, request.fidelity,
                         monitor.workers(request.jobs, "simulated", "runs in this round"));
}

Findings search_along(const std::vector<Contest>& contests, const SearchRequest& request,
                      Trials& trials, Monitor& monitor) {
  const Evidence& evidence = request.evidence;
  if (!evidence.device.empty() && evidence.measurements.empty())
    throw InputError({"--device"}, "this picks rows of --measurements");
  Findings found = run_contests(contests, evidence, trials);
  if (!evidence.measurements.empty()) {
    monitor.warn_of_each(
        read_measurements(evidence.measurements, evidence.device, found.contests.front().machine)
            .warnings);
  }
  monitor.warn_of_each(found.warnings);
  for (const std::string& sentence : obstacle_sentences(found, true))
    monitor.warn("the baseline " + printable(sentence.substr(0, sentence.size() - 1)));
  return found;
}

}  // namespace xsim::studies
