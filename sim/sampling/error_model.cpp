#include "sim/sampling/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "sim/sampling/traits.hpp"

namespace xsim {

void allow_for(Sampling sampling, const Machine& machine, Tally& launch) {
  constexpr std::array without_caches{0.01, 0.0, 0.02, 0.02};
  const auto& margins =
      machine.cache_capacity() == 0 ? without_caches : sampling_traits(machine).margins;
  double margin = margins.at(static_cast<std::size_t>(sampling)) *
                  real(launch.cycles.total() - launch.host_cycles);
  // The slowest slice ends a launch, however short that is, and may not be in the sample.
  if (sampling == Sampling::slices) {
    constexpr double share_of_a_hit = 0.3;
    constexpr double share_of_waits = 0.035;
    margin += share_of_waits * real(launch.cycles[Cause::memory]);
    const Component& crossbar = machine.first_level();
    const Time hit = crossbar.can.latency + machine.behind(crossbar)->can.latency;
    margin = std::hypot(margin, share_of_a_hit * real(machine.clock.cycle_at(hit)));
  }
  launch.margin_cycles = std::max(launch.margin_cycles, margin);
}

void allow_for_surprise(double surprise, Tally& launch) {
  constexpr double max_share = 0.25;
  const Cycles skipped = launch.cycles.total() - launch.host_cycles - launch.simulated_cycles;
  launch.margin_cycles =
      std::max(launch.margin_cycles, std::min(surprise, max_share) * real(skipped));
}

void allow_for_last_wave(double share_at_stake, Tally& launch) {
  // Blocks that crowd a core also hide each other's waits.
  constexpr double uncertain_share = 0.5;
  launch.margin_cycles =
      std::max(launch.margin_cycles,
               uncertain_share * share_at_stake * real(launch.cycles.total() - launch.host_cycles));
}

void allow_for_neighbours(const Machine& machine, double slowdown, Tally& launch) {
  // Behind caches a shortened copy reuses less, and so loads the memory too much.
  const double uncertain_share = machine.caches().empty() ? 0.25 : 0.75;
  allow_for(Sampling::loops, machine, launch);
  launch.margin_cycles += uncertain_share * std::abs(1 - 1 / slowdown) *
                          real(launch.cycles.total() - launch.host_cycles);
}

void allow_for_contents(const Machine& machine, double bytes, Tally& launch) {
  constexpr double uncertain_share = 0.05;
  launch.margin_cycles =
      std::hypot(launch.margin_cycles,
                 uncertain_share * bytes / machine.peak_bandwidth() * machine.clock.hertz());
}

void allow_for_refresh(const Machine& machine, Count runs, Tally& launch) {
  // DRAM spends about a tenth of each period refreshing.
  constexpr double refresh_share = 0.1;
  constexpr double max_share = 0.25;
  if (launch.margin_cycles == 0) return;
  const Cycles period = machine.clock.cycle_at(machine.main_memory().can.refresh_period);
  const double refresh = std::min(refresh_share * real(period),
                                  max_share * real(launch.cycles.total() - launch.host_cycles));
  launch.margin_cycles = std::hypot(launch.margin_cycles, refresh / std::sqrt(real(runs)));
}

}  // namespace xsim
