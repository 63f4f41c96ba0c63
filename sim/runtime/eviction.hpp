#pragma once

#include <cmath>

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// What it takes to be sure that a cache has lost a line, counted in other lines of each set.
class Eviction {
 public:
  Eviction(const Machine& machine, const Component& cache);

  /// The fewest lines that reading `layers` such matrices puts into every set.
  [[nodiscard]] double min_lines(const WeightMatrix& matrix, Count layers) const;
  /// The most that one of them puts into any set.
  [[nodiscard]] double max_lines(const WeightMatrix& matrix) const;
  [[nodiscard]] bool is_certain_after(double lines) const { return lines >= needed_; }

 private:
  /// One line of each set.
  double way_bytes_ = 1;
  /// The ends of a run of bytes, which reach only some slices.
  double uneven_bytes_ = 0;
  double needed_ = HUGE_VAL;
};

}  // namespace xsim
