#pragma once

#include "sim/sampling/functional_profile.hpp"

namespace xsim {

/// Chooses the iterations of a launch that `fast` runs.
class SamplePlanner {
 public:
  /// What the cores that run the launch can do together.
  struct Capacity {
    Count cores = 1;
    /// Peak bandwidths of the main memory, and of the first level.
    double memory_bytes_per_cycle = 1;
    double bytes_per_cycle = 1;
  };

  /// A sample whose functional profile is quick to take, and good enough to plan by.
  static LaunchSample sketch(const Launch& launch, Count cores);

  SamplePlanner(const Launch& launch, FunctionalProfile sketched, Capacity capacity);

  [[nodiscard]] const Demand& estimate() const { return profile_.whole; }
  /// A lower bound on the cycles of `demand`, used only to size samples.
  [[nodiscard]] double min_cycles(const Demand& demand) const;
  /// Whether a sample's weighted demand is near enough to the whole's to be extrapolated.
  [[nodiscard]] bool is_fair(const Demand& sample, const Demand& whole) const;
  /// Keeps about `cycles` of the launch, and more iterations of every loop at each higher `level`.
  [[nodiscard]] LaunchSample plan(double cycles, int level) const;
  /// Keeps the first iterations of each loop: the fewest that move `bytes`.
  [[nodiscard]] LaunchSample plan_opening(double bytes) const;
  /// Keeps about `share` of the launch.
  [[nodiscard]] LaunchSample plan_share(double share, int level) const;
  /// Three whole iterations of the grid or else of the outermost loops, or six of a long one.
  [[nodiscard]] LaunchSample plan_outermost() const;

 private:
  void plan_loops(std::size_t begin, std::size_t end, double share, int level,
                  LaunchSample& sampling) const;

  const Kernel* kernel_;
  Count blocks_;
  FunctionalProfile profile_;
  Capacity capacity_;
};

}  // namespace xsim
