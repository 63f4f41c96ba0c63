#pragma once

#include "sim/base/parameters.hpp"

namespace xsim {

/// How far a fitted config was from its measurements. An error is (predicted - measured) /
/// measured.
struct Calibration {
  std::string measurements;
  Count rows = 0;
  bool held_out = true;
  double median_error_pct = 0;
  /// Four rows in five had a signed error between these.
  double low_error_pct = 0;
  double high_error_pct = 0;
  /// The machine whose errors these are, if not this one's: its times are then a prediction.
  std::string relative{};
};

const Schema<Calibration>& calibration_schema();
Calibration read_calibration(const Node& keys, const std::string& machine);

/// Checks the form of a machine's `free`, and leaves out the entries that say `fixed`.
Node read_free(Node free);

}  // namespace xsim
