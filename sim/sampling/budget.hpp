#pragma once

#include "sim/sampling/profile.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// What simulating a launch costs the host, roughly in nanoseconds, and how much of that `fast`
/// spends. These figures trade speed for error; none enters a simulated time.
class Budget {
 public:
  /// With `is_rough`, a small sample will do, as it does to compare tilings.
  Budget(const Machine& machine, const SliceSample& slices, bool is_rough);

  /// That of each launch in a run whose launches would take `launches` whole budgets.
  [[nodiscard]] Budget shared_by(double launches) const;
  [[nodiscard]] bool is_rough() const { return is_rough_; }

  /// Of a part of the launch that `profile` is of, in detail.
  [[nodiscard]] double detailed_cost(const Volume& part, const Profile& profile) const;
  [[nodiscard]] double functional_cost(const Profile& profile) const;
  /// About how many budgets for detail a launch takes, to be timed or only to warm the caches.
  [[nodiscard]] double budgets_for(const Profile& profile, bool is_timed) const;
  /// The least that so many steps of modules cost.
  static double cost_of_steps(Count steps);

  /// For one launch.
  [[nodiscard]] double for_detail() const { return for_detail_; }
  /// For one whose costs keep changing.
  [[nodiscard]] double max_for_detail() const { return max_for_detail_; }
  [[nodiscard]] double for_warming() const { return for_warming_; }
  /// Whether a launch costs so little that sampling it would gain nothing.
  [[nodiscard]] bool runs_whole(const Profile& profile) const;
  /// Whether one that a sample would get wrong may run whole.
  [[nodiscard]] bool can_afford(const Profile& profile) const;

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
