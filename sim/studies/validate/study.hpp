#pragma once

#include "sim/jobs/disk_cache.hpp"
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
  /// For a table of serving runs.
  CacheOptions cache{};
  /// Each is applied on its own, to find how much it changes each row's time.
  std::vector<Override> variations{};
  /// The caller will draw a page, so a table that has none is refused before it runs.
  bool needs_page = false;
};

struct ValidateResponse : Response {
  Validation validation;
};

/// `validate` for a table of ops and models.
[[nodiscard]] ValidateResponse validate_ops(const ValidateRequest& request,
                                            const Observer& observer = {});

}  // namespace xsim::studies
