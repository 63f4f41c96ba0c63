#include "components/common/banks.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

/// Keeps a rounding error in a rate from costing a whole cycle.
constexpr double slack = 1e-6;

}  // namespace

Cycles ScratchpadBanks::stream(Count bytes, Cycles start, Cycles least) {
  if (bytes == 0) return least;
  std::erase_if(bookings_, [&](const Booking& booking) { return booking.to <= start; });
  const double words = real(word_.ceiling(bytes));
  return std::max(least, flow(words, start, std::min(banks_, words / real(least)), true) - start);
}

Cycles ScratchpadBanks::transfer(Count rows, Count row_bytes, Cycles start) {
  transfers_free_at_ = flow(real(rows * word_.ceiling(row_bytes)),
                            std::max(start, transfers_free_at_), banks_, false);
  return transfers_free_at_;
}

Cycles ScratchpadBanks::flow(double words, Cycles start, double wanted_rate, bool book) {
  for (Cycles at = start;;) {
    double free_rate = ports_;
    Cycles change = never;
    for (const Booking& booking : bookings_) {
      if (booking.to <= at) continue;
      if (booking.from <= at) free_rate -= booking.rate;
      change = std::min(change, booking.from > at ? booking.from : booking.to);
    }
    const double rate = std::min(wanted_rate, free_rate);
    if (rate > wanted_rate * slack) {
      const double needed = std::max(1.0, std::ceil(words / rate - slack));
      const bool ends = needed <= real(change - at);
      const Cycles until = ends ? at + static_cast<Cycles>(needed) : change;
      if (book) bookings_.push_back({at, until, rate});
      if (ends) return until;
      words -= rate * real(until - at);
    }
    at = change;
  }
}

}  // namespace xsim
