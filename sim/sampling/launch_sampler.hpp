#pragma once

#include <optional>

#include "sim/chip/kernel_runner.hpp"
#include "sim/sampling/sample_planner.hpp"

namespace xsim {

/// Runs ever larger samples (copies) of a launch, each on a fresh chip, until two in a row agree on
/// the time of the whole.
class LaunchSampler {
 public:
  struct Limits {
    double tolerance = 0;
    /// The sample at this level is accepted without comparison.
    int last_level = 0;
    /// The first copy's length, in periods of the memory's refresh.
    double first_periods = 1;
    /// Sampling is not begun if the first two copies would keep more than this share of the launch.
    double max_for_two = 2;
    /// Cores that read and write drift apart slowly, so two copies may agree too soon. A third
    /// runs if it keeps less than this share.
    double max_for_third = 0;
    /// The estimate of an earlier short copy, if there was one. It takes the first copy's place.
    Cycles known_estimate = 0;
  };

  /// `counter` has the cores of `machine`, and is used only for functional profiles.
  LaunchSampler(const Machine& machine, const KernelRunner& counter, const Launch& launch);

  /// Nothing if the launch must run whole. `full` is its functional profile, if already known.
  [[nodiscard]] std::optional<Tally> sample(const Limits& limits,
                                            std::optional<FunctionalProfile> full = {}) const;

  [[nodiscard]] const SamplePlanner& planner() const { return planner_; }

 private:
  [[nodiscard]] double kept_share(const FunctionalProfile& profile) const;
  [[nodiscard]] std::optional<Tally> sample_outermost(const FunctionalProfile& full,
                                                      double max_share) const;
  /// Whether the launch is memory-bound, with much traffic in both directions.
  [[nodiscard]] bool mixes_directions(const Demand& demand) const;
  /// Where blocks differ, picks the shuffle whose work is nearest to the whole's.
  FunctionalProfile shuffle_fairly(LaunchSample& sampling, const FunctionalProfile& full) const;

  const Machine* machine_;
  const KernelRunner* counter_;
  Launch launch_;
  Count cores_;
  SamplePlanner planner_;
};

}  // namespace xsim
