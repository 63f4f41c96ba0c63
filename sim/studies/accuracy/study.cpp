#include "sim/studies/accuracy/study.hpp"

namespace xsim::studies {
namespace {

AccuracyResponse accuracy_of(const ServingTableResponse& served) {
  return {served, served.scores, served.fitted_config};
}

}  // namespace

AccuracyResponse validate(const ValidateRequest& request, const Observer& observer) {
  if (is_serving_table(request.measurements.path))
    return accuracy_of(validate_serving(request, observer));
  const ValidateResponse ops = validate_ops(request, observer);
  return {ops, ops.validation};
}

AccuracyResponse calibrate(const CalibrateRequest& request, const Observer& observer) {
  if (is_serving_table(request.measurements.path))
    return accuracy_of(calibrate_serving(request, observer));
  const CalibrateResponse ops = calibrate_ops(request, observer);
  return {ops, OpsCalibration{ops.machine, ops.result}, ops.fitted_config};
}

void write_accuracy(const AccuracyResponse& response, Format format, std::ostream& out) {
  if (const auto* validation = std::get_if<Validation>(&response.findings))
    return write_validation(*validation, format, out);
  if (const auto* fit = std::get_if<OpsCalibration>(&response.findings))
    return write_calibration(fit->machine, fit->result, format, out);
  write_scores(std::get<ServingScores>(response.findings), format, out);
}

}  // namespace xsim::studies
