#include "sim/studies/calibrate/fitted_roofline.hpp"

#include <algorithm>
#include <cmath>

#include "sim/studies/calibrate/minimise.hpp"

namespace xsim {

double FittedRoofline::time_us(const Prediction& roofs) const {
  return overhead_us + std::max(roofs.compute_roof_us / compute_efficiency,
                                roofs.memory_roof_us / bandwidth_efficiency);
}

FittedRoofline fit_roofline(std::span<const Measurement> rows, std::span<const Prediction> roofs) {
  const double shortest_us = std::ranges::min(rows, {}, &Measurement::time_us).time_us;
  const auto roofline_at = [&](const Point& point) {
    return FittedRoofline{std::exp(point[0]), std::exp(point[1]), point[2] * shortest_us};
  };
  // Minimise the mean error that reports show, so that the baseline is as strong as possible.
  const auto cost = [&](const Point& point) {
    const FittedRoofline roofline = roofline_at(point);
    double sum = 0;
    for (std::size_t i = 0; i < rows.size(); ++i)
      sum += std::hypot(roofline.time_us(roofs[i]) / rows[i].time_us - 1, 0.01);
    return sum;
  };
  // A roof that limits no row has no gradient, so use several starting points. Caches can exceed
  // the memory's bandwidth.
  std::vector<Point> fits;
  for (const double compute : {-0.2, -1.2, -3.0}) {
    for (const double bandwidth : {-0.2, -1.2})
      fits.push_back(minimise(cost, {compute, bandwidth, 0.8}, {-6, -6, 0}, {0.5, 2, 5}));
  }
  return roofline_at(std::ranges::min(fits, {}, cost));
}

}  // namespace xsim
