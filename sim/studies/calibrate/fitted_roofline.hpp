#pragma once

#include "sim/studies/validate/prediction.hpp"

namespace xsim {

/// The baseline that a calibrated model has to beat. No simulation uses it.
struct FittedRoofline {
  double compute_efficiency = 1;
  double bandwidth_efficiency = 1;
  double overhead_us = 0;

  [[nodiscard]] double time_us(const Prediction& roofs) const;
};

FittedRoofline fit_roofline(std::span<const Measurement> rows, std::span<const Prediction> roofs);

}  // namespace xsim
