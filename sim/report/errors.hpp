#pragma once

#include <vector>

#include "sim/report/fields.hpp"

namespace xsim {

/// A prediction this close to the measurement is OK.
constexpr double tolerated_error_pct = 20;

/// Signed: above zero if the prediction is too slow.
constexpr double error_pct(double predicted, double measured) {
  return 100 * (predicted - measured) / measured;
}

/// Interpolates between the two nearest values; `values` must not be empty.
double quantile(std::vector<double> values, double share_below);

/// Statistics of the absolute errors, except for the bias.
struct ErrorSummary {
  Count rows = 0;
  double median_pct = 0;
  double mean_pct = 0;
  double worst_pct = 0;
  /// The median of the signed errors.
  double bias_pct = 0;
  double ok_fraction = 0;
};

ErrorSummary summarise(const std::vector<double>& errors_pct);
/// Null where there are no rows.
Fields error_fields(const ErrorSummary& summary);

}  // namespace xsim
