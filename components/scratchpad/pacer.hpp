#pragma once

#include "sim/trace/cursor.hpp"

namespace xsim {

/// Lets `fast` stand in for transfers that repeat. Without one, every transfer is sent.
class Pacer {
 public:
  /// Whether a transfer that is issued now may take its measured time instead of being sent.
  virtual bool may_skip(const Command& transfer, Cycles cycle) = 0;
  /// A DMA engine took a transfer. A `copy` is one that another core's multicast serves.
  virtual void queued(const Command& transfer, bool skipped, bool copy) = 0;
  /// `bytes` of a sent transfer arrived, `spent` cycles of waiting after those before them.
  virtual void arrived(const Command& transfer, Count bytes, Cycles spent, Cycles cycle) = 0;
  /// Whether transfers may have to wait for `earliest_end`, and so must end in order.
  [[nodiscard]] virtual bool is_pacing() const = 0;
  /// The earliest that a transfer may end, if it came to the head of its queue at `started`.
  virtual Cycles earliest_end(const Command& transfer, bool skipped, Cycles started) = 0;
  virtual void skipped_ended(Cycles cycle) = 0;
  /// The number of cores with work has changed, and with it each one's share of the memory.
  virtual void cores_changed(Count active, Cycles cycle) = 0;

 protected:
  ~Pacer() = default;
};

}  // namespace xsim
