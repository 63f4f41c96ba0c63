#pragma once

#include <functional>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::kernels {

/// The timing of one run.
struct Timing {
  double median_s = 0;
  double best_s = 0;
  /// The distance between the quartiles, as a share of the median.
  double spread = 0;
  /// The share of the time in which the system ran something else in place of the calling thread.
  double lost_share = 0;
  Count samples = 0;

  [[nodiscard]] bool is_spread() const { return spread > 0.1; }
  [[nodiscard]] bool was_interrupted() const { return lost_share > 0.1; }
  [[nodiscard]] bool is_noisy() const { return is_spread() || was_interrupted(); }
};

/// Throws ValueError if there is no sample.
Timing summarise(std::vector<double> samples_s, double lost_share);

/// Warms up, then samples `run` for about `seconds`, and at least five times. A sample repeats a
/// short run until the clock's own cost is negligible. If the timing is noisy and `tries` are left,
/// it starts again, and keeps the fastest.
Timing time_runs(const std::function<void()>& run, Count threads, double seconds, int tries = 1);

}  // namespace xsim::kernels
