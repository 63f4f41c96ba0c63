#include "sim/studies/validate/study.hpp"

#include "sim/machine/machine_loader.hpp"
#include "sim/studies/common/monitor.hpp"

namespace xsim::studies {

ValidateResponse validate(const ValidateRequest& request, const Observer& observer) {
  require_machine_keys(request.overrides);
  const Machine machine = load_machine(request.machine, request.overrides);
  require_machine_keys(request.variations);
  std::vector<Machine> varied;
  std::vector<std::string> names;
  for (const Override& variation : request.variations) {
    std::vector<Override> overrides = request.overrides;
    overrides.push_back(variation);
    varied.push_back(load_machine(request.machine, overrides));
    names.push_back(variation.value.where.source);
  }
  const Measurements measurements = request.measurements.read_for(machine);
  Monitor monitor(observer);
  monitor.warn_of_each(measurements.warnings);
  std::vector<Measurement> rows = measurements.select(request.measurements.rows);
  std::vector<Prediction> predictions = predict(
      machine, rows, request.fidelity, monitor.workers(request.jobs, "simulated", "rows"), varied);
  return {monitor.response(),
          {machine.name, measurements.device, request.fidelity, std::move(rows),
           std::move(predictions), std::move(names)}};
}

}  // namespace xsim::studies
