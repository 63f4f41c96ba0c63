#pragma once

#include "sim/report/errors.hpp"
#include "sim/studies/calibrate/fitted_roofline.hpp"
#include "sim/studies/calibrate/fitter.hpp"

namespace xsim {

/// Signed errors in percent, of the same rows.
struct ModelErrors {
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> roofline;
  /// Each row's kind of op.
  std::vector<std::string> ops;
};

struct CalibrationResult {
  Fit fit;
  FittedRoofline roofline;
  ModelErrors fitted_rows;
  ModelErrors held_out_rows;
  std::vector<std::string> warnings;

  /// The error spread of the held-out rows, if there are any.
  [[nodiscard]] Calibration spread(const std::string& measurements) const;
};

/// Fits to `which` rows and holds the others out; of all rows, it holds out one in four.
CalibrationResult calibrate(const FittedConfig& config, const FreeParameters& free,
                            const Measurements& measurements, Rows which,
                            const FitOptions& options);

}  // namespace xsim
