#pragma once

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Useful arithmetic and compulsory traffic.
struct Work {
  Count macs = 0;
  Count vector_flops = 0;
  Count read_bytes = 0;
  Count write_bytes = 0;
  Count link_bytes = 0;
  /// The part of `macs` whose weights are known to be zero.
  Count skipped_macs = 0;
  /// The part of `link_bytes` that a switch which adds and multicasts saves.
  Count saved_link_bytes = 0;

  [[nodiscard]] Count flops() const { return checked_add(product(macs, 2), vector_flops); }
  [[nodiscard]] Count bytes() const { return checked_add(read_bytes, write_bytes); }
  void add(const Work& other, Count times = 1);
};

}  // namespace xsim
