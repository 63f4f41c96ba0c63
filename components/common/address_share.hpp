#pragma once

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Interleaves granules of addresses over `targets`. A stripe is one granule for each; when hashed,
/// each stripe starts at a different target, so that every stride reaches all of them.
class Interleave {
 public:
  struct Place {
    Count stripe;
    Count target;
  };

  Interleave() = default;
  Interleave(Count granule, Count targets, bool is_hashed)
      : granule_(granule),
        targets_(targets),
        reciprocal_(UINT64_MAX / targets),
        multiplier_(is_hashed ? golden_ratio : 0) {}

  [[nodiscard]] const Divisor& granule() const { return granule_; }
  [[nodiscard]] Count targets() const { return targets_; }

  [[nodiscard]] Place place_of(Count address) const {
    const Count index = granule_.quotient(address);
    Count stripe = high_product(index, reciprocal_);
    stripe += index - stripe * targets_ >= targets_ ? 1 : 0;
    const Count target = index - stripe * targets_ + rotation(stripe);
    return {stripe, target >= targets_ ? target - targets_ : target};
  }

  /// Where that granule starts.
  [[nodiscard]] Count address_of(const Place& place) const {
    const Count position = place.target - rotation(place.stripe);
    return (place.stripe * targets_ + position + (position < 0 ? targets_ : 0)) * granule_.value();
  }

 private:
  static Count high_product(Count value, std::uint64_t fraction) {
    return static_cast<Count>(WideCount{value} * fraction >> 64);
  }
  [[nodiscard]] Count rotation(Count stripe) const {
    return high_product(targets_, static_cast<std::uint64_t>(stripe) * multiplier_);
  }

  Divisor granule_;
  Count targets_ = 1;
  std::uint64_t reciprocal_ = UINT64_MAX;
  std::uint64_t multiplier_ = 0;
};

/// The addresses that reach one instance behind an interconnect: those of `count` targets from the
/// `first`. The instance closes the gaps, so that it uses all its sets or banks.
struct AddressShare {
  Interleave interleave;
  Count first = 0;
  Count count = 1;

  [[nodiscard]] bool is_whole() const { return count == interleave.targets(); }

  [[nodiscard]] Count compact(Count address) const {
    if (is_whole()) return address;
    const auto [stripe, target] = interleave.place_of(address);
    return (stripe * count + target - first) * interleave.granule().value() +
           interleave.granule().remainder(address);
  }

  /// How many bytes from a compacted address on are sure to be adjacent once expanded.
  [[nodiscard]] Count adjacent_bytes(Count compacted) const {
    const Divisor& granule = interleave.granule();
    return is_whole() ? INT64_MAX : granule.value() - granule.remainder(compacted);
  }

  [[nodiscard]] Count expand(Count compacted) const {
    if (is_whole()) return compacted;
    const Count index = interleave.granule().quotient(compacted);
    const Count stripe = count == 1 ? index : index / count;
    return interleave.address_of({stripe, first + index - stripe * count}) +
           interleave.granule().remainder(compacted);
  }
};

}  // namespace xsim
