#pragma once

#include <iosfwd>

#include "sim/report/report.hpp"
#include "sim/studies/validate/prediction.hpp"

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
