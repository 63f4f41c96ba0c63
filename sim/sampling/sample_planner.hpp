#pragma once

#include "sim/sampling/functional_profile.hpp"

namespace xsim {

/// Chooses the turns of a launch that `fast` runs.
class SamplePlanner {
 public:
  /// What the cores that run the launch can do together.
  struct Capacity {
    Count cores = 1;
    /// Of the main memory, and of the first level.
    double memory_bytes_per_cycle = 1;
    double bytes_per_cycle = 1;
  };

  /// The thinning under which a census is quick, and good enough to plan by.
  static LaunchSample sketch(const Launch& launch, Count cores);

  SamplePlanner(const Launch& launch, FunctionalProfile sketched, Capacity capacity);

  [[nodiscard]] const Demand& estimate() const { return profile_.whole; }
  /// No run of these commands is shorter. It only sizes samples.
  [[nodiscard]] double min_cycles(const Demand& demand) const;
  /// Whether a sample's weighted demand is near enough to the whole's to be extrapolated.
  [[nodiscard]] bool is_fair(const Demand& sample, const Demand& whole) const;
  /// Keeps about `cycles` of the launch, and more turns of every loop at each higher `level`.
  [[nodiscard]] LaunchSample plan(double cycles, int level) const;
  /// Keeps the first turns of each loop: the fewest that move `bytes`.
  [[nodiscard]] LaunchSample plan_opening(double bytes) const;
  /// Keeps about `share` of it.
  [[nodiscard]] LaunchSample plan_share(double share, int level) const;

 private:
  void plan_loops(std::size_t begin, std::size_t end, double share, int level,
                  LaunchSample& sampling) const;

  const Kernel* kernel_;
  Count blocks_;
  FunctionalProfile profile_;
  Capacity capacity_;
};

}  // namespace xsim
