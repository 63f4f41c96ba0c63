#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "sim/base/error.hpp"

namespace xsim {

/// Sizes, addresses and counters. Signed, so that a difference cannot wrap.
using Count = std::int64_t;
__extension__ using WideCount = __int128;

constexpr Count KiB = Count{1} << 10;
constexpr Count MiB = Count{1} << 20;
constexpr Count GiB = Count{1} << 30;

/// Addresses stay below this, so that an address plus a length cannot wrap.
constexpr Count address_limit = Count{1} << 62;

constexpr Count ceil_div(Count value, Count divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

constexpr Count round_up(Count value, Count multiple) {
  return ceil_div(value, multiple) * multiple;
}

constexpr bool is_power_of_two(Count value) {
  return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value));
}

[[noreturn]] inline void throw_too_large() {
  throw ValueError("the sizes are too large: a count passes 2^63");
}

inline Count checked_add(Count left, Count right) {
  Count sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) throw_too_large();
  return sum;
}

template <class... Counts>
Count product(Count first, Counts... rest) {
  for (const Count factor : {static_cast<Count>(rest)...}) {
    if (__builtin_mul_overflow(first, factor, &first)) throw_too_large();
  }
  return first;
}

/// value * numerator / denominator, to the nearest whole number.
inline Count scaled(Count value, Count numerator, Count denominator) {
  const WideCount result = (WideCount{value} * numerator + denominator / 2) / denominator;
  if (result > INT64_MAX) throw_too_large();
  return static_cast<Count>(result);
}

/// Scales running sums, so that the parts still add up to the scaled whole.
inline void scale_parts(std::span<Count> parts, Count numerator, Count denominator) {
  for (Count sum = 0; Count & part : parts) {
    sum = checked_add(sum, part);
    part = scaled(sum, numerator, denominator) - scaled(sum - part, numerator, denominator);
  }
}

constexpr double real(Count value) { return static_cast<double>(value); }

/// To the nearest whole number.
inline Count rounded(double value) {
  if (value >= real(address_limit)) throw_too_large();
  return std::llround(value);
}

/// part / whole, or 0 unless whole is positive.
constexpr double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// The golden ratio's fractional part, times 2^64. Its multiples are a low-discrepancy sequence.
constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

/// A well-spread function of `value` (the SplitMix64 finaliser), for seeded choices.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value += golden_ratio;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

/// Divides non-negative numbers by a constant, with a shift where it can.
class Divisor {
 public:
  explicit constexpr Divisor(Count value = 1)
      : value_(value),
        shift_(is_power_of_two(value) ? std::countr_zero(static_cast<std::uint64_t>(value)) : -1) {}

  [[nodiscard]] constexpr Count value() const { return value_; }
  [[nodiscard]] constexpr Count quotient(Count of) const {
    return shift_ >= 0 ? of >> shift_ : of / value_;
  }
  [[nodiscard]] constexpr Count ceiling(Count of) const { return quotient(of + value_ - 1); }
  [[nodiscard]] constexpr Count remainder(Count of) const {
    return shift_ >= 0 ? of & (value_ - 1) : of % value_;
  }

 private:
  Count value_;
  int shift_;
};

}  // namespace xsim
