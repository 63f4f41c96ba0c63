#pragma once

#include <chrono>
#include <cmath>
#include <numeric>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Simulated time. Only a Clock converts between time and cycles.
using Time = std::chrono::duration<Count, std::pico>;
using Cycles = Count;

/// Later than any cycle, with room to add a delay.
constexpr Cycles never = Count{1} << 62;

constexpr double seconds(Time time) { return real(time.count()) * 1e-12; }

/// A delay as the user wrote it: in cycles, or as a time that rounds up to cycles.
struct Delay {
  Cycles cycles = 0;
  Count femtoseconds = 0;
};

/// A clock whose period is an exact fraction of picoseconds, so that its edges never drift.
class Clock {
 public:
  Clock() = default;
  /// `cycles` cycles take `picoseconds`.
  Clock(Count picoseconds, Count cycles)
      : picoseconds_(picoseconds / std::gcd(picoseconds, cycles)),
        cycles_(cycles / std::gcd(picoseconds, cycles)) {}

  /// When cycle `n` begins.
  [[nodiscard]] Time edge(Cycles n) const { return Time{ceil_ratio(n, picoseconds_, cycles_)}; }

  /// The first cycle that begins at or after `time`.
  [[nodiscard]] Cycles cycle_at(Time time) const {
    if (time.count() <= 0) return 0;
    // Edges are rounded up, so count those that lie strictly before `time`.
    Count scaled_time = 0;
    if (!__builtin_mul_overflow(time.count() - 1, cycles_, &scaled_time)) {
      return scaled_time / picoseconds_ + 1;
    }
    return static_cast<Count>(WideCount{time.count() - 1} * cycles_ / picoseconds_) + 1;
  }

  [[nodiscard]] Cycles cycles(const Delay& delay) const {
    const WideCount period = WideCount{picoseconds_} * 1000;
    return delay.cycles +
           static_cast<Count>((WideCount{delay.femtoseconds} * cycles_ + period - 1) / period);
  }

  /// About `factor` times as fast.
  [[nodiscard]] Clock times(double factor) const {
    return {std::llround(1e15 / (hertz() * factor)), 1000};
  }
  [[nodiscard]] double hertz() const { return 1e12 * real(cycles_) / real(picoseconds_); }
  [[nodiscard]] double seconds(Cycles n) const { return real(n) / hertz(); }

 private:
  static Count ceil_ratio(Count value, Count numerator, Count denominator) {
    Count result = 0;
    if (!__builtin_mul_overflow(value, numerator, &result) && result < never) {
      return denominator == 1 ? result : ceil_div(result, denominator);
    }
    const WideCount wide = (WideCount{value} * numerator + denominator - 1) / denominator;
    if (wide >= never) throw ValueError("simulated time passes the limit of 53 days");
    return static_cast<Count>(wide);
  }

  Count picoseconds_ = 1000;
  Count cycles_ = 1;
};

}  // namespace xsim
