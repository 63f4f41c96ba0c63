#include "sim/studies/validate/prediction.hpp"

#include <cmath>

#include "sim/base/text.hpp"
#include "sim/jobs/job_values.hpp"
#include "sim/runtime/simulator.hpp"

namespace xsim {

template <class Archive>
void serialize(Archive& archive, Prediction& it) {
  archive(it.reason, it.time_us, it.roofline_us, it.compute_roof_us, it.memory_roof_us,
          it.bottleneck, it.tiling, it.blocks, it.waves, it.clock_hz, it.notes, it.changes_us);
}

namespace {

/// If `frozen` is empty, it first searches for the base's tilings.
std::vector<double> changes_of(const Machine& base, std::span<const Machine> changed,
                               const Workload& workload, Fidelity fidelity, SavedTilings frozen) {
  const auto time_us = [&](const Machine& machine, RunOptions options) {
    options.fidelity = fidelity;
    options.is_rough = true;
    try {
      const RunResult result = simulate(machine, workload, options);
      return result.total.time_s * 1e6 / real(result.llm ? 1 : result.ops.front().count);
    } catch (const InputError&) {
      return std::numeric_limits<double>::quiet_NaN();
    }
  };
  double before = frozen.tilings.empty() ? NAN : time_us(base, {.tilings = &frozen});
  if (std::isnan(before)) before = time_us(base, {.chosen_tilings = &frozen.tilings});
  std::vector<double> changes;
  for (const Machine& machine : changed) {
    const double after = time_us(machine, {.tilings = &frozen});
    // The tilings may not fit the changed machine.
    changes.push_back((std::isnan(after) ? time_us(machine, {}) : after) - before);
  }
  return changes;
}

}  // namespace

Prediction predict(const Machine& machine, const Case& subject, Fidelity fidelity,
                   std::span<const Machine> changed) {
  // A machine without cores is bad input, not a reason for each row.
  static_cast<void>(machine.require(Role::vector_unit));
  Prediction prediction;
  prediction.reason = subject.reason;
  if (!subject.workload) return prediction;
  RunResult result;
  SavedTilings chosen;
  try {
    result =
        simulate(machine, *subject.workload,
                 {.fidelity = fidelity, .chosen_tilings = &chosen.tilings, .is_one_of_many = true});
  } catch (const InputError& error) {
    prediction.reason = error.what();
    return prediction;
  }
  const Figures& total = result.total;
  const OpResult& op = result.ops.front();
  const double to_us = 1e6 / real(result.llm ? 1 : op.count);
  prediction.time_us = total.time_s * to_us;
  prediction.roofline_us = total.roofline_time_s * to_us;
  prediction.compute_roof_us = total.compute_roof_s * to_us;
  prediction.memory_roof_us = real(total.bytes) / machine.peak_bandwidth() * to_us;
  prediction.bottleneck = name_in(bottleneck_names, total.bottleneck);
  if (!result.llm) {
    prediction.tiling = text_of(op.tilings);
    prediction.blocks = op.occupancy.blocks;
    prediction.waves = op.occupancy.waves();
  }
  prediction.clock_hz = machine.clock.hertz();
  for (const OpResult& each : result.ops)
    prediction.clock_hz = std::min(prediction.clock_hz, each.throttled_hz.value_or(INFINITY));
  if (!changed.empty())
    prediction.changes_us =
        changes_of(machine, changed, *subject.workload, fidelity, std::move(chosen));
  prediction.notes = result.notes;
  prediction.notes.insert(prediction.notes.end(), result.warnings.begin(), result.warnings.end());
  return prediction;
}

std::vector<std::vector<double>> predict_changes(const Machine& base,
                                                 std::span<const Machine> changed,
                                                 std::span<const Measurement> rows,
                                                 Fidelity fidelity, const Workers& workers) {
  const auto by_row = job_values(workers, rows.size(), [&](std::size_t row) {
    return changes_of(base, changed, rows[row].subject.workload.value(), fidelity, {});
  });
  std::vector<std::vector<double>> by_machine(changed.size());
  for (const std::vector<double>& changes : by_row) {
    for (std::size_t i = 0; i < changed.size(); ++i) by_machine[i].push_back(changes[i]);
  }
  return by_machine;
}

std::vector<Prediction> predict(const Machine& machine, std::span<const Measurement> rows,
                                Fidelity fidelity, const Workers& workers,
                                std::span<const Machine> changed) {
  return job_values(workers, rows.size(), [&](std::size_t row) {
    return predict(machine, rows[row].subject, fidelity, changed);
  });
}

}  // namespace xsim
