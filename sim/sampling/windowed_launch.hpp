#pragma once

#include "sim/sampling/block_streams.hpp"
#include "sim/sampling/budget.hpp"

namespace xsim {

/// Sampling in time. It alternates between detailed windows and skips, and spreads the budget's
/// windows over the launch. A window is a whole number of the memory's refresh periods.
class WindowedLaunch final : public BlockStreams {
 public:
  /// `profile` is of the launch without its thinning.
  WindowedLaunch(const Machine& machine, const SliceSample& slices, const Launch& launch,
                 const Profile& profile, const Budget& budget, SkippedWork& skipped,
                 CacheWarmer& warmer);

  Block start(std::size_t index, Cycles cycle) override;
  void finished(std::size_t index, const Command& command, Cycles cycle) override;
  /// Takes up what the launch's last commands measured.
  void end(Cycles cycle) { end_window(cycle); }
  /// By what share a window after a skip differed from its prediction, on average.
  [[nodiscard]] double mean_surprise() const { return share(surprise_, real(checks_)); }

 private:
  void end_period(Cycles cycle);
  void end_window(Cycles cycle);
  [[nodiscard]] double spent() const;
  [[nodiscard]] double allowance() const;
  void skip_for(double span, double window_cycles);
  [[nodiscard]] MemoryLoad load_of(const Flow& before, const Flow& after, double bytes,
                                   double cycles) const;

  SkippedWork& skipped_;
  CacheWarmer& warmer_;
  const Profile& profile_;
  const Budget& budget_;
  /// What simulating all that its thinning keeps would cost.
  double cost_;
  Cycles period_;
  bool is_in_phases_;
  /// Of the simulated slices.
  double peak_bytes_per_cycle_;
  Count steps_before_;
  Cycles began_at_ = -1;
  Cycles next_look_ = 0;
  /// In cycles of the launch, skips included.
  std::vector<double> window_ends_;
  /// As they were when the window began.
  Cycles window_began_at_ = 0;
  Volume simulated_before_;
  double spent_before_ = 0;
  Flow flow_before_;
  double skipped_cycles_ = 0;
  /// By what share the windows after a skip differed from their prediction, added up.
  double surprise_ = 0;
  Count checks_ = 0;
};

}  // namespace xsim
