#include "sim/studies/calibrate/study.hpp"

#include <algorithm>
#include <sstream>

#include "sim/base/input_file.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/common/monitor.hpp"
#include "sim/studies/validate/row_case.hpp"

namespace xsim::studies {
namespace {

std::string fitted_yaml(const CalibrationResult& result, const Measurements& measurements,
                        const std::string& destination) {
  const std::filesystem::path csv = measurements.rows.front().where.source;
  std::ostringstream yaml;
  result.fit.config.write(result.spread(csv.filename()), destination, yaml);
  return yaml.str();
}

}  // namespace

CalibrateResponse calibrate_ops(const CalibrateRequest& request, const Observer& observer) {
  if (request.fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "a fitted roofline is in every report; fit fast or exact");
  const FittedConfig config(request.machine, request.overrides);
  require_machine_keys(request.overrides);
  const Machine machine = load_machine(request.machine, request.overrides);
  const Measurements measurements = request.measurements.read_for(machine);
  const FreeParameters free = free_parameters(
      config, request.free, std::ranges::all_of(measurements.rows, [](const Measurement& row) {
        return is_collective(row.subject.op);
      }));
  Monitor monitor(observer);
  monitor.warn_of_each(measurements.warnings);
  if (config.is_read_from(request.destination)) refuse_as_input(request.destination);

  const FitOptions options{request.fidelity, request.passes,
                           monitor.workers(request.jobs, "simulated", "rows in this step"),
                           [&](const std::string& text) { monitor.step(text); }};
  CalibrationResult result =
      xsim::calibrate(config, free, measurements, request.measurements.rows, options);
  monitor.warn_of_each(result.warnings);
  std::string yaml = fitted_yaml(result, measurements, request.destination);
  return {monitor.response(), machine.name, std::move(result), std::move(yaml)};
}

}  // namespace xsim::studies
