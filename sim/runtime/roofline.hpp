#pragma once

#include <span>

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Lower bounds on the time of some work, by resource.
struct Roof {
  double compute_s = 0;
  double memory_s = 0;
  double link_s = 0;
  /// The bytes that must reach the main memory.
  double memory_reads = 0;
  double memory_writes = 0;

  [[nodiscard]] double time_s() const { return std::max({compute_s, memory_s, link_s}); }
};

/// Which inputs of some work can be in the caches when it starts.
struct Residency {
  /// Inputs that were last touched long ago, or never. The others may all be cached.
  double old_bytes = 0;
  /// For each cache, the maximum of `old_bytes` that it can still hold; empty if none holds any.
  std::span<const double> kept_bytes{};
};

/// Converts a time to cycles, rounded up. Throws ValueError on overflow.
Cycles min_cycles_in(const Machine& machine, double time_s);

/// What all instances of a cache and their write buffers can hold.
double bytes_held_by(const Component& cache);

Roof roof_of(const Machine& machine, const Work& work, const Precision& precision,
             const Residency& residency);
/// Unless `is_cold`, the inputs may be in the caches already.
Roof roof_of(const Machine& machine, const Work& work, const Precision& precision, bool is_cold);

/// A lower bound on the switching energy of `work`.
double min_energy(const Machine& machine, const Work& work, const Precision& precision,
                  const Roof& roof);

}  // namespace xsim
