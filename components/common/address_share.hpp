#pragma once

#include "sim/core/arithmetic.hpp"

namespace xsim {

/// The addresses that reach one instance behind an interconnect: of every `total` granules,
/// `count` from the `first`. The instance closes the gaps, so that it uses all its sets or banks.
struct AddressShare {
  Count granule = 1;
  Count total = 1;
  Count first = 0;
  Count count = 1;

  [[nodiscard]] Count compact(Count address) const {
    if (count == total) return address;
    const Count stripe = granule * total;
    return address / stripe * (granule * count) + address % stripe - first * granule;
  }

  [[nodiscard]] Count expand(Count compacted) const {
    if (count == total) return compacted;
    const Count own = granule * count;
    return compacted / own * (granule * total) + compacted % own + first * granule;
  }
};

}  // namespace xsim
