#pragma once

#include "sim/sampling/block_streams.hpp"
#include "sim/sampling/effort_budget.hpp"

namespace xsim {

/// Sampling in time: alternates between windows of detailed simulation and fast-forward skips, and
/// spreads the windows over the launch. A window is a whole number of refresh periods.
class WindowedLaunch final : public BlockStreams {
 public:
  /// `profile` describes the whole launch, before loop sampling.
  WindowedLaunch(const Machine& machine, const SliceSample& slices, const Launch& launch,
                 const Profile& profile, const EffortBudget& budget, SkippedWork& skipped,
                 CacheWarmer& warmer);

  Block start(std::size_t index, Cycles cycle) override;
  void finished(std::size_t index, const Command& command, Cycles cycle) override;
  /// Closes the last window.
  void end(Cycles cycle) { end_window(cycle); }
  /// By what share a window after a skip differed from its prediction, on average.
  [[nodiscard]] double mean_surprise() const { return share(surprise_, real(checks_)); }

 private:
  void end_period(Cycles cycle);
  void end_window(Cycles cycle);
  [[nodiscard]] double spent() const;
  [[nodiscard]] double allowance() const;
  void check_settling();
  void skip_for(double span, double window_cycles);
  [[nodiscard]] MemoryLoad load_of(const Flow& before, const Flow& after, double bytes,
                                   double cycles) const;

  SkippedWork& skipped_;
  CacheWarmer& warmer_;
  const Profile& profile_;
  const EffortBudget& budget_;
  /// The host cost of simulating all kept iterations in detail.
  double cost_;
  Cycles period_;
  bool is_in_phases_;
  /// The memory's peak, for the simulated slices only.
  double peak_bytes_per_cycle_;
  Count steps_before_;
  Cycles began_at_ = -1;
  Cycles next_look_ = 0;
  /// In cycles of the launch, skips included.
  std::vector<double> window_ends_;
  /// Values at the start of the current window.
  Cycles window_began_at_ = 0;
  Volume simulated_before_;
  double spent_before_ = 0;
  Flow flow_before_;
  double skipped_cycles_ = 0;
  /// The sum of the relative prediction errors of the windows after a skip.
  double surprise_ = 0;
  Count checks_ = 0;
  Count calm_windows_ = 0;
  bool must_settle_ = false;
};

}  // namespace xsim
