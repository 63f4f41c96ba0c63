#pragma once

#include "sim/studies/calibrate/minimise.hpp"

namespace xsim {

/// Each row's time near one setting of the knobs, linear in their positions. The optimiser works
/// on this, since a simulation is too slow for it.
struct LocalModel {
  std::vector<double> measured_us;
  /// The knobs' positions in the config. Weak regularisation keeps unconstrained knobs there.
  Point origin;
  Point at;
  /// Simulated at `at`.
  std::vector<double> times_us;
  /// [knob][row], in microseconds for the knob's whole range.
  std::vector<std::vector<double>> slopes;
  /// The knobs whose slopes hold over their whole range.
  std::vector<bool> is_exact;

  [[nodiscard]] std::vector<double> times_at(const Point& point) const;
  [[nodiscard]] double cost_at(const Point& point) const;
  [[nodiscard]] double cost() const { return cost_at(at); }
  [[nodiscard]] bool has_effect(std::size_t knob) const;

  /// The best point that moves no inexact knob further than `reach`.
  [[nodiscard]] Point best_within(double reach) const;
  /// Applies the smallest change to the inexact slopes that matches a simulation at `point`.
  void learn(const Point& point, const std::vector<double>& simulated_us);
  /// Whether the rows fit clearly worse with the knob a quarter of its range away, whatever the
  /// other knobs then do.
  [[nodiscard]] bool pins(std::size_t knob) const;
};

}  // namespace xsim
