#pragma once

#include "sim/sampling/profile.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// Estimates the host time of simulating a launch, roughly in nanoseconds, and limits what `fast`
/// spends. These figures trade speed for error; none enters a simulated time.
class EffortBudget {
 public:
  /// With `is_rough`, a small sample suffices, as when tilings are compared.
  EffortBudget(const Machine& machine, const SliceSample& slices, bool is_rough);

  /// The budget of each launch, in a run whose launches would take `launches` whole budgets.
  [[nodiscard]] EffortBudget shared_by(double launches) const;
  [[nodiscard]] bool is_rough() const { return is_rough_; }

  /// The cost of simulating `part` of the profiled launch in detail.
  [[nodiscard]] double detailed_cost(const Volume& part, const Profile& profile) const;
  [[nodiscard]] double functional_cost(const Profile& profile) const;
  /// The approximate cost of timing a launch, or only warming with it, in units of `for_detail`.
  [[nodiscard]] double budgets_for(const Profile& profile, bool is_timed) const;
  /// The minimum cost of `steps` module wake-ups.
  static double cost_of_steps(Count steps);

  /// The budget for detailed simulation of one launch.
  [[nodiscard]] double for_detail() const { return for_detail_; }
  /// The larger budget of a launch whose command costs keep changing.
  [[nodiscard]] double max_for_detail() const { return max_for_detail_; }
  [[nodiscard]] double for_warming() const { return for_warming_; }
  /// Whether a launch costs so little that sampling it would gain nothing.
  [[nodiscard]] bool runs_whole(const Profile& profile) const;
  /// Whether a launch that samples badly is cheap enough to run whole.
  [[nodiscard]] bool can_afford(const Profile& profile) const;
  /// Whether a launch has spent more than any is allowed.
  [[nodiscard]] bool is_overdrawn(double spent) const;

 private:
  bool is_rough_;
  bool has_phases_;
  /// The lines that are simulated for each byte, and the levels that a miss passes through.
  double lines_per_byte_;
  double levels_;
  double row_cost_;
  double for_detail_;
  double max_for_detail_;
  double for_warming_;
};

}  // namespace xsim
