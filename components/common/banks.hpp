#pragma once

#include <deque>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

/// The bandwidth of a scratchpad. Words are interleaved over the banks and tiles are dense, so a
/// stream spreads evenly, through at most one port of each bank. Compute units are served in the
/// order in which they start, and the DMA engine gets the remaining bandwidth.
class ScratchpadBanks {
 public:
  ScratchpadBanks(Count banks, Count bank_width, Count ports)
      : banks_(real(banks)), ports_(real(banks * ports)), word_(bank_width) {}

  /// Reserves bandwidth for a unit's operands from `start`, which is now, and returns the cycles
  /// they take: `min_cycles` or more. Unfinished transfers have lower priority, and may be delayed.
  Cycles stream(Count bytes, Cycles start, Cycles min_cycles);
  /// Reserves bandwidth for a DMA request's rows, each in whole words. Returns when they finish,
  /// unless a unit starts before then.
  Cycles transfer(Count rows, Count row_bytes, Cycles start);

  /// Transfers are numbered from 0, in the order of booking.
  [[nodiscard]] Count next_transfer() const { return first_transfer_ + std::ssize(transfers_); }
  [[nodiscard]] bool is_retired(Count transfer) const { return transfer < first_transfer_; }
  /// The current end time of a transfer that is not retired.
  [[nodiscard]] Cycles end_of(Count transfer) const {
    return transfers_[transfer - first_transfer_].end;
  }
  /// Retires the transfers that finished by `cycle`, which must not be in the future.
  void retire(Cycles cycle) {
    for (; !transfers_.empty() && transfers_.front().end <= cycle; transfers_.pop_front())
      ++first_transfer_;
  }

 private:
  /// Words a cycle that are taken during [from, to).
  struct Booking {
    Cycles from;
    Cycles to;
    double rate;
  };

  struct Transfer {
    double words;
    Cycles start;
    Cycles end;
  };

  Cycles flow(double words, Cycles start, double wanted_rate, bool book);

  double banks_;
  double ports_;
  Divisor word_;
  std::vector<Booking> bookings_;
  std::deque<Transfer> transfers_;
  Count first_transfer_ = 0;
};

}  // namespace xsim
