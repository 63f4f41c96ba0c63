#include "sim/sampling/launch_sampler.hpp"

#include <cmath>

#include "components/dram/dram_config.hpp"

#include "sim/sampling/extrapolation.hpp"

namespace xsim {
namespace {

/// How much longer each copy is than the one before.
constexpr double copy_growth = 3;
constexpr double min_growth = 1.5;
/// If the samples would together exceed this share of the launch, sampling is not worth its error.
constexpr double largest_share = 0.6;
/// The alternative to a further copy is the whole launch, so one of this share is still tried.
constexpr double last_chance_share = 0.45;
/// This many multicast deliveries cost as much to simulate as one read of the memory.
constexpr double copies_per_read = 16;
/// A sample that multicasts this much takes a second to simulate, so no larger one is tried.
constexpr double max_copied_bytes = 3e9;
/// Simulating a command costs about this many times as much as counting it.
constexpr double profile_ratio = 200;
/// A copy that no other confirms is at least this many refresh periods long.
constexpr double min_outermost_periods = 36;
/// A launch that moves more takes several seconds to run whole.
constexpr double max_whole_bytes = 4096.0 * MiB;
constexpr double peak_margin = 1.001;

}  // namespace

LaunchSampler::LaunchSampler(const Machine& machine, const KernelRunner& counter,
                             const Launch& launch)
    : machine_(&machine),
      counter_(&counter),
      launch_(launch),
      cores_(std::ssize(counter.cores_for(launch))),
      planner_(
          launch,
          functional_profile(counter, with_sampling(launch, SamplePlanner::sketch(launch, cores_))),
          {cores_, peak_bytes_per_cycle(machine),
           machine.bandwidth_of(machine.first_level()) / machine.clock.hertz()}) {}

bool LaunchSampler::mixes_directions(const Demand& demand) const {
  constexpr double min_share = 0.2;
  return std::min(demand.read_bytes, demand.write_bytes) >= min_share * demand.traffic() &&
         planner_.min_cycles({.read_bytes = demand.read_bytes,
                              .write_bytes = demand.write_bytes,
                              .memory_bytes = demand.memory_bytes}) == planner_.min_cycles(demand);
}

FunctionalProfile LaunchSampler::shuffle_fairly(LaunchSample& sampling,
                                                const FunctionalProfile& full) const {
  constexpr Count max_shuffles = 12;
  constexpr double near_enough = 0.015;
  const double wanted = planner_.min_cycles(full.whole);
  const auto gap = [&](const FunctionalProfile& profile) {
    return std::abs(planner_.min_cycles(profile.whole) / wanted - 1);
  };
  FunctionalProfile best = functional_profile(*counter_, with_sampling(launch_, sampling));
  if (sampling.grid.keep >= 1 || launch_.kernel->cluster > 1) return best;
  for (LaunchSample other = sampling; other.shuffle < max_shuffles && gap(best) > near_enough;) {
    ++other.shuffle;
    FunctionalProfile profile = functional_profile(*counter_, with_sampling(launch_, other));
    if (gap(profile) >= gap(best)) continue;
    best = std::move(profile);
    sampling = other;
  }
  return best;
}

double LaunchSampler::kept_share(const FunctionalProfile& profile) const {
  const auto cost_of = [&](const Demand& demand) {
    return planner_.min_cycles(demand) +
           planner_.min_cycles({.memory_bytes = {demand.copied_bytes / copies_per_read}});
  };
  return profile.clusters_agree && profile.kept.commands > 0
             ? cost_of(profile.kept) / cost_of(profile.whole)
             : 1;
}

/// A shortened inner loop no longer hides the loads for the next outer iteration, so copies of such
/// a kernel converge slowly. A few whole outer iterations are enough if the units set its time, and
/// must be if it is very long.
std::optional<Tally> LaunchSampler::sample_outermost(const FunctionalProfile& full,
                                                     double max_share) const {
  const double cycles = planner_.min_cycles(full.whole);
  const bool is_steady =
      planner_.min_cycles({.unit_cycles = full.whole.unit_cycles}) == cycles &&
      planner_.min_cycles({.memory_bytes = full.whole.memory_bytes}) < cycles / 2;
  if (!is_steady && full.whole.traffic() < max_whole_bytes) return std::nullopt;
  const LaunchSample sampling = planner_.plan_outermost();
  const Launch copy = with_sampling(launch_, sampling);
  const FunctionalProfile profile = functional_profile(*counter_, copy);
  if (kept_share(profile) > max_share || !planner_.is_fair(profile.whole, full.whole) ||
      planner_.min_cycles(profile.kept) < min_outermost_periods * real(memory_period_of(*machine_)))
    return std::nullopt;
  return run_sampled(*machine_, copy, profile, full);
}

std::optional<Tally> LaunchSampler::sample(const Limits& limits,
                                           std::optional<FunctionalProfile> full) const {
  const auto plan = [&](int level) {
    return planner_.plan(
        limits.first_periods * std::pow(copy_growth, level) * real(memory_period_of(*machine_)),
        level);
  };
  const auto share_at = [&](int level) {
    return kept_share(functional_profile(*counter_, with_sampling(launch_, plan(level))));
  };
  const double second = share_at(std::min(1, limits.last_level));
  if (second > largest_share) return std::nullopt;
  if (limits.max_for_two < 1 && second + share_at(0) > limits.max_for_two) return std::nullopt;

  Cycles simulated = 0;
  Cycles last_estimate = limits.known_estimate;
  double spent_share = 0;
  double last_share = 0;
  // The last sample, if it was close enough to use in place of running the whole launch.
  std::optional<Tally> fallback;
  for (int level = last_estimate > 0 ? 1 : 0;; ++level) {
    LaunchSample sampling = plan(level);
    const Launch copy = with_sampling(launch_, sampling);
    const FunctionalProfile profile =
        full ? shuffle_fairly(sampling, *full) : functional_profile(*counter_, copy);
    if (level > 1 && full && !fallback) {
      const double max_share = std::min(copy_growth * kept_share(profile), last_chance_share);
      if (std::optional<Tally> tally = sample_outermost(*full, max_share)) {
        tally->simulated_cycles = std::min(simulated + tally->simulated_cycles,
                                           tally->cycles.total() - tally->host_cycles);
        return tally;
      }
    }
    const bool is_last_chance = level > 1 && !fallback && kept_share(profile) <= last_chance_share;
    if (spent_share + kept_share(profile) > largest_share && !is_last_chance) return fallback;
    if (!full && planner_.estimate().commands <= profile_ratio * profile.kept.commands)
      full = functional_profile(*counter_, launch_);
    const bool is_last = level >= limits.last_level || profile.kept.copied_bytes > max_copied_bytes;
    if (full && !is_last && !planner_.is_fair(profile.whole, full->whole)) continue;
    spent_share += kept_share(profile);
    Tally tally = run_sampled(*machine_, copy, profile, full ? *full : profile);
    const Cycles estimate = tally.cycles.total();
    simulated += tally.simulated_cycles;
    tally.simulated_cycles = std::min(simulated, estimate - tally.host_cycles);
    const double gap =
        real(std::abs(estimate - std::exchange(last_estimate, estimate))) / real(estimate);
    // No DRAM sustains its peak, so a sample at the peak has overlapped phases that do not overlap.
    const bool is_held_to_peak =
        !machine_->store(profile.busiest_store).can.is_on_chip &&
        std::any_cast<DramConfig>(&machine_->main_memory().config) != nullptr &&
        real(estimate - tally.host_cycles) * peak_bytes_per_cycle(*machine_) <
            peak_margin * profile.whole.memory_traffic();
    if (is_held_to_peak && !is_last) {
      fallback.reset();
      last_estimate = 0;
      continue;
    }
    // Of a few large tiles, one copy has hardly more than the last, and agrees for that reason.
    const bool is_hardly_longer =
        kept_share(profile) < min_growth * std::exchange(last_share, kept_share(profile));
    const bool may_drift = mixes_directions(profile.whole) &&
                           (is_hardly_longer || (level == 1 && copy_growth * kept_share(profile) <
                                                                   limits.max_for_third));
    if (is_last || (gap <= limits.tolerance && !may_drift)) return tally;
    // The gap is mostly the shorter sample's error, especially at higher levels.
    const bool is_near = level >= 1 && gap <= (level == 1 ? 2 : 3) * limits.tolerance;
    // Cores that start in step wait for the same instance of a memory, and drift apart only in a
    // long run. Copies may all miss that, so being near is not enough.
    const bool may_be_in_step =
        machine_->store(profile.busiest_store).count > 1 &&
        !machine_->store(profile.busiest_store).can.is_on_chip &&
        real(estimate) * peak_bytes_per_cycle(*machine_) < 2 * profile.whole.memory_traffic();
    fallback = is_near && !may_be_in_step && !(may_drift && is_hardly_longer)
                   ? std::optional(std::move(tally))
                   : std::nullopt;
  }
}

}  // namespace xsim
