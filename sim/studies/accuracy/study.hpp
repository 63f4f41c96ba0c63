#pragma once

#include <variant>

#include "sim/studies/serving_tables/study.hpp"

// The two commands that take measurements, of ops or of serving runs.
namespace xsim::studies {

struct OpsCalibration {
  std::string machine;
  CalibrationResult result;
};

struct AccuracyResponse : Response {
  std::variant<Validation, OpsCalibration, ServingScores> findings;
  /// From `calibrate`, as YAML.
  std::string fitted_config{};

  [[nodiscard]] bool is_served() const { return std::holds_alternative<ServingScores>(findings); }
};

/// How far is the model from these measurements?
[[nodiscard]] AccuracyResponse validate(const ValidateRequest& request,
                                        const Observer& observer = {});
/// Which values of a config's free parameters fit these measurements?
[[nodiscard]] AccuracyResponse calibrate(const CalibrateRequest& request,
                                         const Observer& observer = {});

void write_accuracy(const AccuracyResponse& response, Format format, std::ostream& out);

}  // namespace xsim::studies
