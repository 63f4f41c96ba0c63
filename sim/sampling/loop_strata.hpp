#pragma once

#include <optional>
#include <vector>

#include "sim/base/units.hpp"

namespace xsim {

/// A loop this short gives too few runs to judge their spread, and reuse would save little.
inline constexpr Count max_few_iterations = 8;

/// A statement's context in the sampled loops of the main program around it.
struct Standing {
  /// How many runs of it this one stands for.
  Count weight = 1;
  /// The sampled iterations of the enclosing loops, and of those among them that change sizes.
  Count samples = 1;
  Count size_samples = 1;
  /// The statement is in an outermost loop of few iterations, which runs in order.
  bool is_one_of_few = false;
  /// The product of the enclosing loops' iteration counts.
  double times = 1;
};

/// Stratified sampling of the loops over launches: the middle iteration of each stratum stands for
/// it. Strata have odd lengths, so that a linear trend is exact.
class LoopStrata {
 public:
  struct Stratum {
    Count iteration = 0;
    Count size = 1;
    Standing standing;
  };

  explicit LoopStrata(bool warms_caches) : warms_caches_(warms_caches) {}

  /// The standing in a loop of which every iteration runs.
  [[nodiscard]] Standing inside(Standing outer, Count iterations) const;
  /// The strata in the order in which they run. `spread` is how far the sizes change over the loop,
  /// if they do.
  std::vector<Stratum> sample(const Standing& outer, Count iterations,
                              std::optional<double> spread);
  /// Whether some loop has run its iterations in another order than `exact` does.
  [[nodiscard]] bool has_reordered() const { return has_reordered_; }

 private:
  bool warms_caches_;
  Count loops_entered_ = 0;
  bool has_reordered_ = false;
};

}  // namespace xsim
