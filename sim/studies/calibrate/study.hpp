#pragma once

#include "sim/jobs/disk_cache.hpp"
#include "sim/studies/calibrate/calibration_report.hpp"
#include "sim/studies/common/study.hpp"
#include "sim/studies/validate/measurement_source.hpp"

namespace xsim::studies {

struct CalibrateRequest {
  std::string machine{};
  /// Its `rows` are fitted, and the others are held out.
  MeasurementSource measurements{};
  /// Machine overrides. They move the starting point, and the fitted config keeps them.
  std::vector<Override> overrides{};
  Fidelity fidelity = Fidelity::fast;
  Count jobs = 0;
  /// For a table of serving runs.
  CacheOptions cache{};
  /// With none, the config says what is free.
  std::vector<FreeKey> free{};
  /// How often the search may simulate its rows.
  Count passes = FitOptions().passes;
  /// Where the caller will save the fitted config, which names other files relative to itself.
  std::string destination = "fitted.yaml";
};

struct CalibrateResponse : Response {
  std::string machine;
  CalibrationResult result;
  /// As YAML.
  std::string fitted_config;
};

/// `calibrate` for a table of ops and models.
[[nodiscard]] CalibrateResponse calibrate_ops(const CalibrateRequest& request,
                                              const Observer& observer = {});

}  // namespace xsim::studies
