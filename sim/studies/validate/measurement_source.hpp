#pragma once

#include "sim/machine/machine.hpp"
#include "sim/studies/validate/measurements.hpp"

namespace xsim {

/// Which measurements `validate` and `calibrate` take.
struct MeasurementSource {
  /// A CSV file.
  std::string path{};
  /// Whose rows to take, if the file holds several devices; by default, the machine's.
  std::string device{};
  Rows rows = Rows::all;

  /// All rows of the device. Throws InputError.
  [[nodiscard]] Measurements read_for(const Machine& machine) const;
};

/// The name of the machine that the fitted config at `path` was made from.
std::string original_of(const std::string& path);

}  // namespace xsim
