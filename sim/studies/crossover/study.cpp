#include "sim/studies/crossover/study.hpp"

#include "sim/studies/crossover/lineup.hpp"
#include "sim/studies/crossover/served_timer.hpp"

namespace xsim::studies {

SearchResponse crossover(const CrossoverRequest& request, const Observer& observer) {
  Monitor monitor(observer);
  const auto [objective, axis, row_axis, contests, contenders, machines] =
      read_lineup(request, monitor);
  std::optional<CostLibrary> library;
  Trials trials(axis, objective.is_served
                          ? served_timer(axis, objective.metric,
                                         library.emplace(request.fidelity, request.jobs,
                                                         request.cache, monitor))
                          : batch_timer(request, axis, objective.metric, monitor));
  Findings found;
  if (row_axis) {
    found = {contests.front().baseline.first_workload(axis).name, axis, {}, {}};
    found.map = map_winners(contenders, *row_axis, trials);
    found.map->machines = machines;
  } else {
    found = search_along(contests, request, trials, monitor);
    found.best = find_best(contenders, trials);
  }
  found.objective = objective;
  return {monitor.response(), std::move(found)};
}

}  // namespace xsim::studies
