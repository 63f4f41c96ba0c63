#pragma once

#include <map>
#include <vector>

#include "sim/engine/tally.hpp"

namespace xsim {

/// Remembers the runs of launches that differ only in their addresses, and says when they are
/// enough to stand for the rest: when their mean is known well, or more would cost too much.
class LaunchReuse {
 public:
  struct Identity {
    std::size_t kernel = 0;
    std::vector<Count> sizes;
    /// How much it found in the caches.
    std::vector<Count> cache_state{};
  };

  /// `period` is that of the memory's refresh, whose phase is the main noise in a short launch.
  explicit LaunchReuse(Cycles period) : period_(period) {}

  /// An earlier run, or null if this one must be simulated. `size_samples` sets of sizes are
  /// sampled in all, and they share the runs that the kernel needs.
  const Tally* find(const Identity& identity, Count size_samples);
  void add(const Identity& identity, const Tally& run);

 private:
  struct Alike {
    std::vector<Tally> runs;
    double mean_cycles = 0;
    std::size_t reuses = 0;
  };
  struct KernelRuns {
    std::map<std::pair<std::vector<Count>, std::vector<Count>>, Alike> by_sizes;
    /// Pooled over the sizes: squared relative deviations, and their degrees of freedom.
    double squares = 0;
    Count repeats = 0;
  };

  Cycles period_;
  std::map<std::size_t, KernelRuns> kernels_;
};

}  // namespace xsim
