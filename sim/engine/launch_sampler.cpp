#include "sim/engine/launch_sampler.hpp"

#include <cmath>

#include "sim/engine/thinning_plan.hpp"

namespace xsim {
namespace {

/// The first copy's length, in periods of the memory's refresh, and how much each next one grows.
constexpr double first_periods = 4;
constexpr double growth = 3;
constexpr double tolerance = 0.008;
/// A copy that would keep more than this is not worth its doubt.
constexpr double largest_share = 0.6;
/// Counting a command costs about this much less than simulating it.
constexpr double census_ratio = 200;

}  // namespace

Tally sample_launch(const Machine& machine, KernelRunner& runner, const Launch& launch) {
  const Count cores = runner.cores_for(launch).size();
  const auto thinned = [&](const Thinning& thinning) {
    Launch copy = launch;
    copy.thinning = &thinning;
    return copy;
  };
  const ThinningPlanner planner(launch, runner.census(thinned(ThinningPlanner::sketch(launch, cores))),
                                {cores, machine.peak_bandwidth() / machine.clock.hertz()});
  const auto plan = [&](int level) {
    return planner.plan(first_periods * std::pow(growth, level) * real(runner.memory_period()), level);
  };
  const auto is_worthwhile = [&](const Census& census) {
    return census.clusters_agree && planner.least_cycles(census.kept) <= largest_share * planner.least_cycles(census.whole);
  };

  Cycles simulated = 0;
  Cycles last_estimate = 0;
  std::optional<Census> full;
  if (is_worthwhile(runner.census(thinned(plan(1))))) {
    for (int level = 0;; ++level) {
      const Thinning thinning = plan(level);
      const Census census = runner.census(thinned(thinning));
      if (!is_worthwhile(census)) break;
      if (!full && planner.estimate().commands <= census_ratio * census.kept.commands) full = runner.census(launch);
      Tally tally = runner.run_thinned(thinned(thinning), census, full ? *full : census);
      const Cycles estimate = tally.cycles.total();
      simulated += tally.simulated_cycles;
      tally.simulated_cycles = std::min(simulated, estimate);
      if (real(std::abs(estimate - std::exchange(last_estimate, estimate))) <= tolerance * real(estimate)) return tally;
    }
  }
  return runner.run(launch);
}

}  // namespace xsim
