#include "sim/studies/validate/study.hpp"

#include "sim/machine/machine_loader.hpp"
#include "sim/studies/common/monitor.hpp"

namespace xsim::studies {

ValidateResponse validate_ops(const ValidateRequest& request, const Observer& observer) {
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
  for (const Machine& other : varied) {
    for (const std::string& caveat : other.caveats) {
      if (std::ranges::count(machine.caveats, caveat) == 0) monitor.warn(caveat);
    }
  }
  std::vector<Measurement> rows = measurements.select(request.measurements.rows);
  std::vector<Prediction> predictions = predict(
      machine, rows, request.fidelity, monitor.workers(request.jobs, "simulated", "rows"), varied);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto stays = [&](const Prediction& row) { return !row.ran() || row.changes_us[i] == 0; };
    if (std::ranges::all_of(predictions, stays))
      monitor.warn(names[i] + " moves no row; for a key that changes the tilings, use --set");
  }
  return {monitor.response(),
          {machine.name, measurements.device, request.fidelity, std::move(rows),
           std::move(predictions), std::move(names)}};
}

}  // namespace xsim::studies
