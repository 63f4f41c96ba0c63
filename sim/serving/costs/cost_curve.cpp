#include "sim/serving/costs/cost_curve.hpp"

#include <algorithm>

namespace xsim::serving {

std::pair<Count, Count> anchors_around(Count size, std::span<const Count> first) {
  Count low = first.front();
  Count high = low;
  for (std::size_t next = 1; high < size; ++next) {
    low = high;
    high = next < first.size() ? first[next] : 4 * high;
  }
  return {high == size ? high : low, high};
}

Count CostCurve::rounded_size(Count size) {
  const auto octave = static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(size)));
  return round_up(size, std::max<Count>(1, octave / 32));
}

Cost CostCurve::at(Count size) {
  size = rounded_size(size);
  if (const auto known = costs_.find(size); known != costs_.end()) return known->second;
  return costs_[size] = interpolated(size);
}

Cost CostCurve::simulated(Count size) {
  if (const auto known = costs_.find(size); known != costs_.end()) return known->second;
  return costs_[size] = source_.simulate(size);
}

double CostCurve::estimated(Count size) {
  if (const auto known = estimates_.find(size); known != estimates_.end()) return known->second;
  return estimates_[size] = source_.estimate(size);
}

Cost CostCurve::interpolated(Count size) {
  const auto [low, high] =
      anchors_.empty() ? std::pair(size, size) : anchors_around(size, anchors_);
  if (low == high) return simulated(low);
  const Cost below = simulated(low);
  const Cost above = simulated(high);
  const double part = real(size - low) / real(high - low);
  const Cost on_line = below + (above - below) * part;
  if (!source_.estimate) return on_line;
  const double estimate_on_line = estimated(low) + (estimated(high) - estimated(low)) * part;
  if (estimate_on_line <= 0) return on_line;
  return on_line * (estimated(size) / estimate_on_line);
}

}  // namespace xsim::serving
