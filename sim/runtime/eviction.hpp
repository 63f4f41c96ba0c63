#pragma once

#include <cmath>

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Bounds how many other lines must enter each set before a line is certainly evicted.
class Eviction {
 public:
  Eviction(const Machine& machine, const Component& cache);

  /// The fewest lines that reading `layers` such matrices puts into every set.
  [[nodiscard]] double min_lines(const WeightMatrix& matrix, Count layers) const;
  /// The maximum number of lines that one such matrix puts into any set.
  [[nodiscard]] double max_lines(const WeightMatrix& matrix) const;
  [[nodiscard]] bool is_certain_after(double lines) const { return lines >= needed_; }

 private:
  /// The size of one way, over all sets and instances.
  double way_bytes_ = 1;
  /// The bytes at the ends of a contiguous range, which reach only some slices.
  double uneven_bytes_ = 0;
  double needed_ = HUGE_VAL;
};

}  // namespace xsim
