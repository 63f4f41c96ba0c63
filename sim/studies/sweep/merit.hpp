#pragma once

#include "sim/report/json.hpp"
#include "sim/studies/sweep/sweep_file.hpp"

namespace xsim {

/// The objectives of the Pareto front. Lower is better. A serving system's time is its p99
/// latency, and in place of the energy it has the cost of a million tokens or, without a price,
/// their energy.
struct Merit {
  double time_s = 0;
  double energy_j = 0;
  double area_mm2 = 0;

  static Merit of(const Json& record);

  /// Pareto dominance: no worse in any objective, and better in one.
  [[nodiscard]] bool beats(const Merit& other) const {
    return time_s <= other.time_s && energy_j <= other.energy_j && area_mm2 <= other.area_mm2 &&
           *this != other;
  }
  bool operator==(const Merit&) const = default;
};

/// The Pareto front of the merits added so far.
class Front {
 public:
  void add(const Merit& merit);
  [[nodiscard]] bool beats(const Merit& merit) const;

 private:
  std::vector<Merit> merits_;
};

/// A roofline's time and energy, times this, stay below a run's however their sums were rounded.
constexpr double bound_slack = 1 - 1e-9;

/// The constraints that a record breaks, by their keys. For a roofline, only those that every run
/// must break too. Throws InputError for a constraint that the workload has no figure for.
std::vector<std::string> violations(const SweepSpec& spec, const Json& record, bool is_bound);

}  // namespace xsim
