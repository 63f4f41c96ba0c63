#include "sim/engine/launch_sampler.hpp"

#include <cmath>

#include "sim/engine/thinning_plan.hpp"

namespace xsim {
namespace {

/// The first copy's length, in periods of the memory's refresh, and how much each next one grows.
constexpr double first_periods = 4;
constexpr double growth = 3;
constexpr double tolerance = 0.008;
/// Copies that would together keep more than this are not worth their doubt.
constexpr double largest_share = 0.6;
/// A copy whose weighted demand is further than this from the whole's is no fair sample.
constexpr double largest_mismatch = 0.01;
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
  const auto kept_share = [&](const Census& census) {
    return census.clusters_agree && census.kept.commands > 0 ? planner.least_cycles(census.kept) / planner.least_cycles(census.whole) : 1;
  };

  Cycles simulated = 0;
  Cycles last_estimate = 0;
  double spent_share = 0;
  std::optional<Census> full;
  if (kept_share(runner.census(thinned(plan(1)))) > largest_share) return runner.run(launch);
  for (int level = 0;; ++level) {
    const Thinning thinning = plan(level);
    const Census census = runner.census(thinned(thinning));
    if (spent_share + kept_share(census) > largest_share) break;
    if (!full && planner.estimate().commands <= census_ratio * census.kept.commands) full = runner.census(launch);
    if (std::getenv("DBG")) fprintf(stderr,"   level %d share %.3f mismatch %.4f\n", level, kept_share(census), full ? planner.mismatch(census.whole, full->whole) : -1); //DBG
    if (full && planner.mismatch(census.whole, full->whole) > largest_mismatch) continue;
    spent_share += kept_share(census);
    Tally tally = runner.run_thinned(thinned(thinning), census, full ? *full : census);
    const Cycles estimate = tally.cycles.total();
    if (std::getenv("DBG")) fprintf(stderr,"   estimate %ld sim %ld\n", estimate, tally.simulated_cycles); //DBG
    simulated += tally.simulated_cycles;
    tally.simulated_cycles = std::min(simulated, estimate);
    if (real(std::abs(estimate - std::exchange(last_estimate, estimate))) <= tolerance * real(estimate)) return tally;
  }
  return runner.run(launch);
}

}  // namespace xsim
