#pragma once

#include <span>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// The DRAM whose channels, banks and rows a Ramulator 2 trace names.
struct DramGeometry {
  Count channels = 1;
  Count ranks = 1;
  Count bank_groups = 1;
  Count banks_per_group = 1;
  Count rows = 1;
  /// Words of the bus, in a row and in a burst.
  Count columns = 1;
  Count burst_length = 1;
  Count burst_bytes = 1;
  /// Each pair of `channels` is one channel of the standard, as in HBM.
  bool has_pseudo_channels = false;

  /// The address of a burst, if they are numbered by column, then by channel, rank, bank group,
  /// bank and row. Throws ValueError.
  [[nodiscard]] Count address_of(std::span<const Count> vector) const;
};

}  // namespace xsim
