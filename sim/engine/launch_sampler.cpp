#include "sim/engine/launch_sampler.hpp"

#include <cmath>

#include "sim/engine/thinning_plan.hpp"

namespace xsim {
namespace {

/// The first copy's length, in periods of the memory's refresh, and how much each next one grows.
constexpr double first_periods = 4;
constexpr double growth = 3;
constexpr double tolerance = 0.005;
/// Copies that would together keep more than this are not worth their doubt.
constexpr double largest_share = 0.6;
/// Counting a command costs about this much less than simulating it.
constexpr double census_ratio = 200;

Launch thinned(Launch launch, const Thinning& thinning) {
  launch.thinning = &thinning;
  return launch;
}

}  // namespace

std::optional<Tally> sample_launch(const Machine& machine, const KernelRunner& runner,
                                   const Launch& launch) {
  const Count cores = std::ssize(runner.cores_for(launch));
  const ThinningPlanner planner(
      launch, runner.census(thinned(launch, ThinningPlanner::sketch(launch, cores))),
      {cores, machine.peak_bandwidth() / machine.clock.hertz()});
  const auto plan = [&](int level) {
    return planner.plan(first_periods * std::pow(growth, level) * real(runner.memory_period()),
                        level);
  };
  const auto kept_share = [&](const Census& census) {
    return census.clusters_agree && census.kept.commands > 0
               ? planner.least_cycles(census.kept) / planner.least_cycles(census.whole)
               : 1;
  };
  if (kept_share(runner.census(thinned(launch, plan(1)))) > largest_share) return std::nullopt;

  // The copies get a chip of their own, so that a launch that must run whole runs as in `exact`.
  KernelRunner trial(machine, nullptr);
  Cycles simulated = 0;
  Cycles last_estimate = 0;
  double spent_share = 0;
  std::optional<Census> full;
  for (int level = 0;; ++level) {
    const Thinning thinning = plan(level);
    const Launch copy = thinned(launch, thinning);
    const Census census = runner.census(copy);
    if (spent_share + kept_share(census) > largest_share) return std::nullopt;
    if (!full && planner.estimate().commands <= census_ratio * census.kept.commands)
      full = runner.census(launch);
    if (full && !planner.is_fair(census.whole, full->whole)) continue;
    spent_share += kept_share(census);
    Tally tally = trial.run_thinned(copy, census, full ? *full : census);
    const Cycles estimate = tally.cycles.total();
    simulated += tally.simulated_cycles;
    tally.simulated_cycles = std::min(simulated, estimate);
    if (real(std::abs(estimate - std::exchange(last_estimate, estimate))) <=
        tolerance * real(estimate))
      return tally;
  }
}

}  // namespace xsim
