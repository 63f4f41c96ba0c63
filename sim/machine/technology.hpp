#pragma once

#include "sim/machine/component/component_type.hpp"

namespace xsim {

/// A chip's process and supply voltage. They change its energy and area.
struct Technology {
  double process_nm = 0;
  /// In watts a square millimetre.
  std::optional<double> leakage;
  /// The clock that the nominal voltage sustains.
  std::optional<Clock> nominal_clock;
  double nominal_voltage = 0;
  double threshold_voltage = 0;
  double min_voltage = 0;

  /// The voltage over the nominal one that sustains `speed` times the nominal clock.
  [[nodiscard]] double voltage_ratio(double speed) const;
  [[nodiscard]] bool is_at_min_voltage(double speed) const;
  [[nodiscard]] Scaling scaling(double speed) const;
  /// In watts a square millimetre.
  [[nodiscard]] double leakage_at(double speed) const;
};

Schema<Technology> technology_schema();
/// Throws InputError if the voltages in `document` are out of order.
void check_voltages(const Technology& technology, const Node& document);

}  // namespace xsim
