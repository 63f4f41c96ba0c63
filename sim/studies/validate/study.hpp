#pragma once

#include "sim/studies/common/study.hpp"
#include "sim/studies/validate/measurement_source.hpp"
#include "sim/studies/validate/validation_report.hpp"

namespace xsim::studies {

struct ValidateRequest {
  std::string machine{};
  MeasurementSource measurements{};
  /// Machine overrides.
  std::vector<Override> overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// Each is applied on its own, to find how much it changes each row's time.
  std::vector<Override> variations{};
};

struct ValidateResponse : Response {
  Validation validation;
};

/// How far is the model from these measurements?
[[nodiscard]] ValidateResponse validate(const ValidateRequest& request,
                                        const Observer& observer = {});

}  // namespace xsim::studies
