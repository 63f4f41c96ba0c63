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
  /// What each of a prediction's `changes_us` is for.
  std::vector<std::string> variations{};
};

void write_validation(const Validation& validation, Format format, std::ostream& out);

}  // namespace xsim
