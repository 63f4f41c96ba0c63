#include "sim/studies/capacity/capacity.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/compile/placement/replicas.hpp"

#include <algorithm>

namespace xsim {
namespace {

constexpr Count largest_batch = Count{1} << 20;

/// The largest batch up to `max_batch` for which `holds` is true; 0 if there is none.
Count last_that(const std::function<bool(Count)>& holds, Count max_batch) {
  Count low = 0;
  Count high = 1;
  for (; high <= max_batch && holds(high); high *= 2) low = high;
  for (high = std::min(high, max_batch + 1); high - low > 1;) {
    const Count middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

/// A run's time per output token and time to first token, each as a share of its limit.
std::array<double, 2> strain_of(const RunResult& result, const LatencyLimits& limits) {
  return {share(result.llm->tpot_s.value_or(0), limits.tpot_s.value_or(0)),
          share(result.llm->ttft_s, limits.ttft_s.value_or(0))};
}

}  // namespace

Capacity find_capacity(const Machine& machine, const std::function<Workload(Count)>& workload_at,
                       const LatencyLimits& limits, const RunOptions& options) {
  Simulator simulator(machine);
  Capacity capacity;
  capacity.largest_that_fits = last_that(
      [&](Count batch) {
        Workload workload = workload_at(batch);
        replicate_tensors(machine, workload);
        return has_room(machine, std::move(workload));
      },
      largest_batch);
  const auto strain = [&](Count batch) {
    if (!capacity.tried.contains(batch))
      capacity.tried[batch] = simulator.run(workload_at(batch), options);
    return std::ranges::max(strain_of(capacity.tried.at(batch), limits));
  };
  // What the roofline rules out needs no simulation.
  const Count max_batch = last_that(
      [&](Count batch) {
        return std::ranges::max(
                   strain_of(simulator.run(workload_at(batch), {Fidelity::roofline}), limits)) <= 1;
      },
      capacity.largest_that_fits);
  if (max_batch == 0 || strain(max_batch) <= 1) {
    capacity.batch = max_batch;
  } else if (strain(1) <= 1) {
    Count low = 1;
    // Times are nearly linear in the batch; every third step halves the range in case they are not.
    for (Count high = max_batch, step = 1; high - low > 1; ++step) {
      const double part = step % 3 == 0 ? 0.5 : (1 - strain(low)) / (strain(high) - strain(low));
      const Count next =
          std::clamp(low + static_cast<Count>(part * real(high - low)), low + 1, high - 1);
      (strain(next) <= 1 ? low : high) = next;
    }
    capacity.batch = low;
  }
  capacity.limited_by = "memory";
  if (capacity.batch == capacity.largest_that_fits && capacity.batch > 0) return capacity;
  strain(capacity.batch + 1);
  const auto [tpot, ttft] = strain_of(capacity.tried.at(capacity.batch + 1), limits);
  if (capacity.largest_that_fits > 0) capacity.limited_by = tpot >= ttft ? "tpot" : "ttft";
  return capacity;
}

}  // namespace xsim
