#pragma once

#include <array>
#include <vector>

#include "components/scratchpad/pacer.hpp"
#include "sim/core/component_type.hpp"

namespace xsim {

/// Samples one launch in time.
///
/// Every command goes through the sequencers and the compute units, so ragged edges, masks and
/// uneven shares stay exact. What repeats is the transfers. For a while all are sent, and the
/// cycles that a byte of each load or store statement costs are measured, in windows of whole
/// refresh periods. Once the windows agree, transfers take that time without being sent, until an
/// unmeasured one comes, the number of busy cores changes, or it is time to look again.
class TransferSampler final : public Pacer {
 public:
  TransferSampler(const Kernel& kernel, Cycles period, Cycles start);

  bool may_skip(const Command& transfer, Cycles cycle) override;
  void queued(const Command& transfer, bool skipped, bool copy) override;
  void arrived(const Command& transfer, Count bytes, Cycles spent, Cycles cycle) override;
  [[nodiscard]] bool is_pacing() const override { return is_skipping_ || skipped_under_way_ > 0; }
  Cycles earliest_end(const Command& transfer, bool skipped, Cycles started) override;
  void skipped_ended(Cycles cycle) override;
  void cores_changed(Count active, Cycles cycle) override;

  /// The cycles up to `end` during which some transfer was not being simulated.
  [[nodiscard]] Cycles skipped_cycles(Cycles end) const;
  /// A counter of the sent transfers, with the skipped ones' share added.
  [[nodiscard]] Count with_skipped(Count value, Growth growth) const;

 private:
  struct Cost {
    double bytes = 0;
    double cycles = 0;
  };

  struct Bytes {
    Count sent = 0;
    Count all = 0;
  };

  Cost& cost_of(const Command& transfer);
  void close_window(Cycles cycle);
  void start_measuring(Cycles cycle);

  Cycles period_;
  Cycles start_;
  /// By statement, and by the power of two of the size.
  std::vector<std::vector<Cost>> costs_;
  Count active_cores_ = 0;

  bool is_skipping_ = false;
  Cycles skipping_since_ = 0;
  Cycles look_again_at_ = 0;
  Cycles skipped_cycles_ = 0;
  Count skipped_under_way_ = 0;
  Cycles last_skipped_end_ = -1;

  Cycles window_start_ = 0;
  Cycles window_end_ = 0;
  Count window_requests_ = 0;
  /// The cycles spent in this window beyond what the earlier ones predicted.
  double window_surprise_ = 0;
  Count windows_ = 0;
  double squared_surprises_ = 0;

  /// By Growth.
  std::array<Bytes, 5> bytes_{};
};

}  // namespace xsim
