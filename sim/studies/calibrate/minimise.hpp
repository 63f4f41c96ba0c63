#pragma once

#include <functional>
#include <vector>

namespace xsim {

using Point = std::vector<double>;

/// A local minimum of `cost` between `low` and `high`, found without derivatives or randomness.
Point minimise(const std::function<double(const Point&)>& cost, Point start, const Point& low,
               const Point& high);

/// The size of the error in log time, rounded off near zero. An outlier pulls no harder than any
/// other row.
double robust_loss(double predicted, double measured);

}  // namespace xsim
