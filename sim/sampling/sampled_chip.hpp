#pragma once

#include "sim/chip/kernel_runner.hpp"
#include "sim/chip/stream_group.hpp"
#include "sim/sampling/cache_warmer.hpp"
#include "sim/sampling/effort_budget.hpp"

namespace xsim {

/// A chip that runs launches one after another within a budget: short ones whole, and long ones in
/// detailed windows with its caches kept warm between them.
class SampledChip {
 public:
  SampledChip(const Machine& machine, const SliceSample& slices, const EffortBudget& budget);

  /// `held` has a bit for each region of the profile that the caches should hold by now.
  Tally run(const Launch& launch, const Profile& profile, Mask held, bool must_be_whole = false);
  /// Lets a launch change the caches, and does not time it.
  void warm(const Launch& launch, const Profile& profile, Mask held);
  [[nodiscard]] std::vector<Count> dirty_bytes() const;
  /// Runs a group whole. Returns a tally for each member.
  std::vector<Tally> run(const StreamGroup& group);

 private:
  /// Warms the caches with a sampled launch's transfers, for the statements that `sites` marks.
  void pass_transfers(Launch kept, const std::vector<bool>& sites);
  double age_caches(const Launch& kept, const Profile& profile, Mask held);
  Tally run_whole(const Launch& launch);
  Tally run_in_windows(const Launch& launch, const Profile& profile, Mask held);
  [[nodiscard]] LaunchSample loops_within(const Launch& launch, const Profile& profile,
                                          double share) const;
  [[nodiscard]] const Machine& built() const { return part_ ? *part_ : machine_; }
  [[nodiscard]] double share_to_fill_caches(const Profile& profile) const;
  [[nodiscard]] double warmed_share(const Profile& profile, double budget) const;

  Machine machine_;
  /// What is built of it, unless that is all.
  std::optional<Machine> part_;
  SliceSample slices_;
  EffortBudget budget_;
  KernelRunner runner_;
  CacheWarmer warmer_;
  /// The chip's state has diverged from that of an `exact` run.
  bool has_sampled_ = false;
};

}  // namespace xsim
