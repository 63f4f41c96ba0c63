#pragma once

#include "sim/studies/crossover/standings.hpp"

namespace xsim {

/// A stretch of the axis, with its ends, and the variant to take there.
struct BestRange {
  Count from = 0;
  Count to = 0;
  /// Empty if no variant can win.
  std::string name{};
  /// The others that are within the errors of it at all of the range's samples.
  std::vector<std::string> ties_with{};
  /// The values around `from` at which it ties with the range before. Absent for the first range,
  /// and where one of the two does not fit on the other side.
  std::optional<std::pair<Count, Count>> border{};
};

/// Ranges that cover the axis. A lead of under `min_tie` starts none, so that noise does not.
std::vector<BestRange> find_best(std::span<const Contender> all, Trials& trials);

}  // namespace xsim
