#include "sim/report/errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace xsim {

double quantile(std::vector<double> values, double share_below) {
  std::ranges::sort(values);
  const double place = share_below * real(std::ssize(values) - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - std::floor(place));
}

ErrorSummary summarise(const std::vector<double>& errors_pct) {
  if (errors_pct.empty()) return {};
  std::vector<double> sizes = errors_pct;
  for (double& size : sizes) size = std::abs(size);
  const Count rows = std::ssize(sizes);
  const Count ok =
      std::ranges::count_if(sizes, [](double size) { return size <= tolerated_error_pct; });
  return {rows,
          quantile(sizes, 0.5),
          std::accumulate(sizes.begin(), sizes.end(), 0.0) / real(rows),
          std::ranges::max(sizes),
          quantile(errors_pct, 0.5),
          real(ok) / real(rows)};
}

Fields error_fields(const ErrorSummary& summary) {
  const auto known = [&](double value) {
    return summary.rows > 0 ? FieldValue(value) : FieldValue();
  };
  return {{"rows_run", summary.rows},
          {"median_error_pct", known(summary.median_pct)},
          {"mean_error_pct", known(summary.mean_pct)},
          {"worst_error_pct", known(summary.worst_pct)},
          {"bias_pct", known(summary.bias_pct)},
          {"ok_fraction", known(summary.ok_fraction)}};
}

}  // namespace xsim
