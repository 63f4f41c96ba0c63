#include "sim/studies/advise/diagnosis.hpp"

#include <algorithm>

namespace xsim {
namespace {

/// Refresh and bus turnaround keep DRAM below its peak, so this utilisation counts as saturated.
constexpr double saturated = 0.75;

}  // namespace

ByLimit seconds_by_limit(const OpResult& op, bool has_arrays) {
  using enum Limit;
  const Figures& figures = op.figures;
  const auto spent = [&](Cause cause) {
    return figures.time_s * share(real(figures.cycles[cause]), real(figures.cycles.total()));
  };
  ByLimit time;
  time[launch] = spent(Cause::launch);
  time[link] = spent(Cause::link);
  time[synchronisation] = spent(Cause::other_unit);

  // The cycles are those of the busiest unit, so they hide the cores that had no block.
  const double working = spent(Cause::busy) + spent(Cause::fill_drain) + spent(Cause::dependency);
  const double shared_out =
      op.occupancy.blocks > 0
          ? std::max(working * op.occupancy.filled(), std::min(working, figures.compute_roof_s))
          : working;
  time[occupancy] = spent(Cause::idle) + working - shared_out;
  const bool is_on_arrays = has_arrays && figures.macs > 0;
  time[compute] = is_on_arrays ? std::min(shared_out, figures.compute_roof_s) : shared_out;
  time[array_fill] = shared_out - time[compute];

  const double stalled = spent(Cause::memory);
  const double on_chip = figures.time_s - time[launch] - time[link];
  const double load = std::min(1.0, share(figures.dram_peak_s, on_chip));
  const bool is_saturated = load >= saturated;
  time[memory_bandwidth] = is_saturated ? stalled : stalled * load;
  time[latency] = stalled - time[memory_bandwidth];
  if (!is_saturated) return time;
  // Cycles that the units waste while memory could not have delivered sooner are charged to memory.
  double hidden = std::max(0.0, load * on_chip - stalled);
  for (const Limit limit : {array_fill, occupancy, synchronisation, compute}) {
    if (limit == compute && figures.bottleneck == Bottleneck::compute) break;
    const double moved = std::min(hidden, time[limit]);
    time[limit] -= moved;
    time[memory_bandwidth] += moved;
    hidden -= moved;
  }
  return time;
}

Diagnosis diagnose(const RunResult& run, bool has_arrays) {
  Diagnosis diagnosis;
  ByLimit worst;
  for (const OpResult& op : run.ops) {
    const ByLimit time = seconds_by_limit(op, has_arrays);
    for (std::size_t i = 0; i < limit_names.size(); ++i) {
      diagnosis.shares.values.at(i) +=
          share(time.values.at(i), run.total.time_s + run.overlapped_s);
      if (time.values.at(i) <= worst.values.at(i)) continue;
      worst.values.at(i) = time.values.at(i);
      diagnosis.worst_ops.at(i) = op.name;
    }
  }
  return diagnosis;
}

}  // namespace xsim
