#pragma once

#include <functional>
#include <map>

#include "sim/serving/engine/step.hpp"

namespace xsim::serving {

/// The sizes around `size` among `first`, which ascend, and then every fourfold of the last.
[[nodiscard]] std::pair<Count, Count> anchors_around(Count size, std::span<const Count> first);

/// The cost of some kernels by one size. Only the anchors around the sizes that occur are
/// simulated. Between two, the cost follows their line, plus the steps that the planner sees where
/// a tiling or a number of waves changes.
class CostCurve {
 public:
  struct Source {
    std::function<Cost(Count size)> simulate;
    /// The planner's estimate, in any unit. Without it, the cost follows the line.
    std::function<double(Count size)> estimate{};
  };

  /// Without `anchors`, every size is simulated.
  CostCurve(std::span<const Count> anchors, Source source)
      : anchors_(anchors), source_(std::move(source)) {}

  /// The size whose cost `size` takes: the next of 32 in each octave.
  [[nodiscard]] static Count rounded_size(Count size);
  Cost at(Count size);

 private:
  Cost simulated(Count size);
  double estimated(Count size);
  Cost interpolated(Count size);

  std::span<const Count> anchors_;
  Source source_;
  std::map<Count, Cost> costs_;
  std::map<Count, double> estimates_;
};

}  // namespace xsim::serving
