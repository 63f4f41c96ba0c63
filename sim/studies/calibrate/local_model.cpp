#include "sim/studies/calibrate/local_model.hpp"

#include <algorithm>

#include "sim/base/arithmetic.hpp"

namespace xsim {
namespace {

/// Regularisation: moving a knob across its range costs as much as a 5% error in one row.
constexpr double pull = 0.05;

double loss_at(const LocalModel& model, const Point& point) {
  const std::vector<double> times = model.times_at(point);
  double sum = 0;
  for (std::size_t row = 0; row < times.size(); ++row)
    sum += robust_loss(times[row], model.measured_us[row]);
  return sum;
}

std::pair<Point, Point> box_around(const LocalModel& model, double reach) {
  Point low = model.at;
  Point high = model.at;
  for (std::size_t knob = 0; knob < low.size(); ++knob) {
    const double distance = !model.has_effect(knob) ? 0 : model.is_exact[knob] ? 1 : reach;
    low[knob] = std::max(0.0, low[knob] - distance);
    high[knob] = std::min(1.0, high[knob] + distance);
  }
  return {low, high};
}

}  // namespace

std::vector<double> LocalModel::times_at(const Point& point) const {
  std::vector<double> times = times_us;
  for (std::size_t knob = 0; knob < at.size(); ++knob) {
    const double moved = point[knob] - at[knob];
    for (std::size_t row = 0; row < times.size(); ++row) times[row] += moved * slopes[knob][row];
  }
  for (std::size_t row = 0; row < times.size(); ++row)
    times[row] = std::max(times[row], 1e-4 * times_us[row]);
  return times;
}

double LocalModel::cost_at(const Point& point) const {
  double cost = loss_at(*this, point);
  for (std::size_t knob = 0; knob < at.size(); ++knob)
    cost += pull * (point[knob] - origin[knob]) * (point[knob] - origin[knob]);
  return cost;
}

bool LocalModel::has_effect(std::size_t knob) const {
  return std::ranges::any_of(slopes[knob], [](double slope) { return slope != 0; });
}

Point LocalModel::best_within(double reach) const {
  const auto [low, high] = box_around(*this, reach);
  return minimise([&](const Point& point) { return cost_at(point); }, at, low, high);
}

void LocalModel::learn(const Point& point, const std::vector<double>& simulated_us) {
  Point step(at.size());
  double length = 0;
  for (std::size_t knob = 0; knob < at.size(); ++knob) {
    step[knob] = is_exact[knob] ? 0 : point[knob] - at[knob];
    length += step[knob] * step[knob];
  }
  // Over a short step, the jumps of whole cycles and of tilings would drown the slope.
  if (length < 0.01) return;
  const std::vector<double> expected = times_at(point);
  for (std::size_t knob = 0; knob < at.size(); ++knob) {
    for (std::size_t row = 0; row < expected.size(); ++row)
      slopes[knob][row] += (simulated_us[row] - expected[row]) * step[knob] / length;
  }
}

bool LocalModel::pins(std::size_t knob) const {
  const auto loss = [&](const Point& point) { return loss_at(*this, point); };
  auto [low, high] = box_around(*this, 1);
  const double min_cost = loss(at);
  // Twice the typical error is about two standard deviations, if errors follow Laplace's law.
  const double clearly = 2 * std::max(0.01, min_cost / real(std::ssize(times_us)));
  for (const double position : {at[knob] - 0.25, at[knob] + 0.25}) {
    if (position < 0 || position > 1) continue;
    low[knob] = high[knob] = position;
    if (loss(minimise(loss, at, low, high)) < min_cost + clearly) return false;
  }
  return true;
}

}  // namespace xsim
