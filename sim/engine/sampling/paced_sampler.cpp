#include "sim/engine/sampling/paced_sampler.hpp"

#include <cmath>

#include "sim/engine/sampling/paced_machine.hpp"

namespace xsim {
namespace {

/// An opening is sized in the bytes that the memory can move in a refresh period. A launch that
/// hardly waits for it needs only a rough pace.
constexpr double least_periods = 1.5;
constexpr double reading_periods = 8;
/// A stream with over this share of writes keeps the memory further from its peak.
constexpr double mixing_share = 0.1;
constexpr double mixing_periods = 14;
constexpr double most_periods = 20;
/// Each period of the opening answers for this share of the launch's time that is in doubt.
constexpr double doubt_per_period = 0.007;
/// The doubt in a pace, beyond its distance from the peak.
constexpr double least_doubt = 0.03;
/// The part of a unit's waits that is in doubt.
constexpr double doubt_in_stalls = 0.25;
/// With a memory this slow, the units wait for under `most_stalls`, or it is busy for `least_load`.
constexpr double cautious_slowness = 1.15;
constexpr double most_stalls = 0.08;
constexpr double least_load = 0.95;
/// Between these two loads, neither the units nor the memory set the time alone.
constexpr double most_idle_load = 0.85;
/// An opening that is a larger part of the launch gains too little.
constexpr double largest_share = 0.5;
/// Turns come whole, so it may move more than was asked.
constexpr double largest_overshoot = 1.2;
constexpr double most_counted_commands = 1e5;

constexpr LaunchSampler::Limits outline{0, 0, 4};
constexpr LaunchSampler::Limits in_full{0.005, INT32_MAX, 12};

class PacedSampler {
 public:
  PacedSampler(const Machine& machine, const KernelRunner& counter, const Launch& launch,
               const ThinningPlanner& planner)
      : machine_(machine),
        counter_(counter),
        launch_(launch),
        planner_(planner),
        paced_(machine, planner.estimate()),
        peak_(machine.peak_bandwidth() / machine.clock.hertz()),
        period_bytes_(real(memory_period_of(machine)) * peak_) {}

  std::optional<Tally> sample() {
    const double bytes = planner_.estimate().memory_traffic();
    const bool streams =
        cautious_slowness * bytes / peak_ >= planner_.least_cycles(planner_.estimate());
    const bool mixes = planner_.estimate().write_bytes > mixing_share * bytes;
    double periods = !streams ? least_periods : mixes ? mixing_periods : reading_periods;
    const auto is_worthwhile = [&] {
      return periods <= most_periods && periods * period_bytes_ <= largest_share * bytes;
    };
    if (!is_worthwhile()) return std::nullopt;
    full_ = counter_.census(with_thinning(
        launch_, planner_.plan_share(most_counted_commands / planner_.estimate().commands, 2)));
    if (!full_.clusters_agree ||
        doubt_in(run_paced(cautious_slowness, outline), cautious_slowness) >= 1)
      return std::nullopt;
    while (is_worthwhile()) {
      const Thinning thinning = planner_.plan_opening(periods * period_bytes_);
      const Launch opening = with_thinning(launch_, thinning);
      const Census own = counter_.census(opening);
      if (!shows_all_traffic(own)) break;
      const Tally opened = KernelRunner(machine_, nullptr).run_thinned(opening, own, full_);
      simulated_ += opened.simulated_cycles;
      const std::optional<double> slowness = paced_.slowness_for(opening, opened.simulated_cycles);
      if (!slowness) break;
      const Tally paced = run_paced(std::max(1.0, *slowness), in_full);
      const double needed = doubt_in(paced, std::max(1.0, *slowness)) / doubt_per_period;
      periods = own.kept.memory_traffic() / period_bytes_;
      if (needed <= periods) return merged(paced, opened);
      periods = std::max(1.1 * needed, 1.5 * periods);
    }
    return std::nullopt;
  }

 private:
  Tally run_paced(double slowness, const LaunchSampler::Limits& limits) {
    const Machine& machine = paced_.at(slowness);
    const std::optional<Tally> sampled =
        LaunchSampler(machine, counter_, launch_).sample(limits, full_);
    return sampled ? *sampled : KernelRunner(machine, nullptr).run_thinned(launch_, full_, full_);
  }

  /// The share of a paced run's time that a real memory might change; 1 if round trips set it.
  [[nodiscard]] double doubt_in(const Tally& paced, double slowness) const {
    const double cycles = real(paced.cycles.total());
    const double load = full_.whole.memory_traffic() * slowness / peak_ / cycles;
    const double stalls = real(paced.cycles[Cause::memory]) / cycles;
    if (load >= least_load) return std::max(0.0, 1 - 1 / slowness) + least_doubt;
    return stalls <= most_stalls && load <= most_idle_load ? doubt_in_stalls * stalls : 1;
  }

  /// The real machine's counters grow from the opening's, so it must have some of each kind.
  [[nodiscard]] bool shows_all_traffic(const Census& own) const {
    return own.clusters_agree &&
           own.kept.memory_traffic() <=
               largest_overshoot * largest_share * full_.whole.memory_traffic() &&
           std::ranges::all_of(
               std::array{&Demand::read_bytes, &Demand::write_bytes, &Demand::copied_bytes},
               [&](auto kind) { return own.kept.*kind > 0 || full_.whole.*kind == 0; });
  }

  /// Time and its causes are the paced run's; what the transfers did on their way, the opening's.
  [[nodiscard]] Tally merged(Tally paced, const Tally& opened) const {
    for (std::size_t index = 0; index < paced.counters.size(); ++index) {
      const Component& component = machine_.components[index];
      if (component.role() <= Role::vector_unit) continue;
      std::vector<Count> counters = opened.counters[index];
      for (std::size_t i = 0; i < counters.size(); ++i) {
        if (component.type->counters[i].growth != Growth::time) continue;
        counters[i] = component.role() == Role::scratchpad
                          ? paced.counters[index][i]
                          : scaled(counters[i], paced.cycles.total(), opened.cycles.total());
      }
      paced.counters[index] = std::move(counters);
    }
    paced.simulated_cycles = std::min(simulated_, paced.cycles.total());
    return paced;
  }

  const Machine& machine_;
  const KernelRunner& counter_;
  const Launch& launch_;
  const ThinningPlanner& planner_;
  PacedMachine paced_;
  /// In bytes a cycle.
  double peak_;
  double period_bytes_;
  Census full_;
  Cycles simulated_ = 0;
};

}  // namespace

std::optional<Tally> sample_at_pace(const Machine& machine, const KernelRunner& counter,
                                    const Launch& launch, const ThinningPlanner& planner) {
  if (launch.kernel->uses_link()) return std::nullopt;
  return PacedSampler(machine, counter, launch, planner).sample();
}

}  // namespace xsim
