#include "sim/sampling/launch_sampler.hpp"

#include <cmath>

#include "components/dram/dram_config.hpp"

#include "sim/sampling/extrapolation.hpp"

namespace xsim {
namespace {

/// How much longer each copy is than the one before.
constexpr double copy_growth = 3;
/// Copies that would together keep more than this are not worth their doubt.
constexpr double largest_share = 0.6;
/// So many copies of a multicast cost as much to simulate as one read of the memory.
constexpr double copies_per_read = 16;
/// A copy that multicasts this much takes a second to simulate, and is the last.
constexpr double max_copied_bytes = 3e9;
/// Counting a command costs about this much less than simulating it.
constexpr double census_ratio = 200;
constexpr double peak_margin = 1.001;

}  // namespace

LaunchSampler::LaunchSampler(const Machine& machine, const KernelRunner& counter,
                             const Launch& launch)
    : machine_(&machine),
      counter_(&counter),
      launch_(launch),
      cores_(std::ssize(counter.cores_for(launch))),
      planner_(launch,
               take_census(counter, with_thinning(launch, ThinningPlanner::sketch(launch, cores_))),
               {cores_, peak_bytes_per_cycle(machine),
                machine.bandwidth_of(machine.first_level()) / machine.clock.hertz()}) {}

bool LaunchSampler::mixes_directions(const Demand& demand) const {
  constexpr double least_share = 0.2;
  return std::min(demand.read_bytes, demand.write_bytes) >= least_share * demand.traffic() &&
         planner_.least_cycles({.read_bytes = demand.read_bytes,
                                .write_bytes = demand.write_bytes,
                                .memory_bytes = demand.memory_bytes}) ==
             planner_.least_cycles(demand);
}

Census LaunchSampler::shuffle_fairly(Thinning& thinning, const Census& full) const {
  constexpr Count most_shuffles = 12;
  constexpr double near_enough = 0.015;
  const double wanted = planner_.least_cycles(full.whole);
  const auto gap = [&](const Census& census) {
    return std::abs(planner_.least_cycles(census.whole) / wanted - 1);
  };
  Census best = take_census(*counter_, with_thinning(launch_, thinning));
  if (thinning.grid.keep >= 1 || launch_.kernel->cluster > 1) return best;
  for (Thinning other = thinning; other.shuffle < most_shuffles && gap(best) > near_enough;) {
    ++other.shuffle;
    Census census = take_census(*counter_, with_thinning(launch_, other));
    if (gap(census) >= gap(best)) continue;
    best = std::move(census);
    thinning = other;
  }
  return best;
}

std::optional<Tally> LaunchSampler::sample(const Limits& limits, std::optional<Census> full) const {
  const auto plan = [&](int level) {
    return planner_.plan(
        limits.first_periods * std::pow(copy_growth, level) * real(memory_period_of(*machine_)),
        level);
  };
  const auto cost_of = [&](const Demand& demand) {
    return planner_.least_cycles(demand) +
           planner_.least_cycles({.memory_bytes = {demand.copied_bytes / copies_per_read}});
  };
  const auto kept_share = [&](const Census& census) {
    return census.clusters_agree && census.kept.commands > 0
               ? cost_of(census.kept) / cost_of(census.whole)
               : 1;
  };
  const auto share_at = [&](int level) {
    return kept_share(take_census(*counter_, with_thinning(launch_, plan(level))));
  };
  const double second = share_at(std::min(1, limits.last_level));
  if (second > largest_share) return std::nullopt;
  if (limits.most_for_two < 1 && second + share_at(0) > limits.most_for_two) return std::nullopt;

  Cycles simulated = 0;
  Cycles last_estimate = 0;
  double spent_share = 0;
  // The last copy, if it agreed well enough to be taken rather than run the whole launch.
  std::optional<Tally> fallback;
  for (int level = 0;; ++level) {
    Thinning thinning = plan(level);
    const Launch copy = with_thinning(launch_, thinning);
    const Census census = full ? shuffle_fairly(thinning, *full) : take_census(*counter_, copy);
    if (spent_share + kept_share(census) > largest_share) return fallback;
    if (!full && planner_.estimate().commands <= census_ratio * census.kept.commands)
      full = take_census(*counter_, launch_);
    const bool is_last = level >= limits.last_level || census.kept.copied_bytes > max_copied_bytes;
    if (full && !is_last && !planner_.is_fair(census.whole, full->whole)) continue;
    spent_share += kept_share(census);
    Tally tally = run_thinned(*machine_, copy, census, full ? *full : census);
    const Cycles estimate = tally.cycles.total();
    simulated += tally.simulated_cycles;
    tally.simulated_cycles = std::min(simulated, estimate - tally.host_cycles);
    const double gap =
        real(std::abs(estimate - std::exchange(last_estimate, estimate))) / real(estimate);
    // No DRAM keeps up its peak, so this copy hid some phases of the launch behind others.
    const bool is_held_to_peak =
        std::any_cast<DramConfig>(&machine_->require(Role::memory).config) != nullptr &&
        real(estimate - tally.host_cycles) * peak_bytes_per_cycle(*machine_) <
            peak_margin * census.whole.memory_traffic();
    if (is_held_to_peak && !is_last) {
      fallback.reset();
      last_estimate = 0;
      continue;
    }
    const bool may_drift = level == 1 && mixes_directions(census.whole) &&
                           copy_growth * kept_share(census) < limits.most_for_third;
    if (is_last || (gap <= limits.tolerance && !may_drift)) return tally;
    // The gap is mostly the error of the shorter copy, and more surely so for long ones.
    const bool is_near = level >= 1 && gap <= (level == 1 ? 2 : 3) * limits.tolerance;
    fallback = is_near ? std::optional(std::move(tally)) : std::nullopt;
  }
}

}  // namespace xsim
