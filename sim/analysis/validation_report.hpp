#pragma once

#include <iosfwd>

#include "sim/analysis/prediction.hpp"
#include "sim/report/report.hpp"

namespace xsim {

struct Validation {
  std::string machine;
  std::string device;
  Fidelity fidelity = Fidelity::fast;
  std::vector<Measurement> rows;
  /// One for each row.
  std::vector<Prediction> predictions;
};

void write_validation(const Validation& validation, Format format, std::ostream& out);

}  // namespace xsim
