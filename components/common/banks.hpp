#pragma once

#include <vector>

#include "sim/core/clock.hpp"

namespace xsim {

/// The bandwidth of a scratchpad. Words are interleaved over the banks and tiles are dense, so a
/// stream spreads evenly, through at most one port of each bank. Compute units are served in the
/// order in which they start, and the DMA engine gets what they leave.
class ScratchpadBanks {
 public:
  ScratchpadBanks(Count banks, Count bank_width, Count ports)
      : banks_(real(banks)), ports_(real(banks * ports)), word_(bank_width) {}

  /// Books a unit's operands from `start`, and returns the cycles they take: `least` or more.
  Cycles stream(Count bytes, Cycles start, Cycles least);
  /// Books a DMA request's rows, each in whole words, and returns when they are through.
  Cycles transfer(Count rows, Count row_bytes, Cycles start);

 private:
  /// Words a cycle that are taken during [from, to).
  struct Booking {
    Cycles from;
    Cycles to;
    double rate;
  };

  Cycles flow(double words, Cycles start, double wanted_rate, bool book);

  double banks_;
  double ports_;
  Divisor word_;
  std::vector<Booking> bookings_;
  Cycles transfers_free_at_ = 0;
};

}  // namespace xsim
