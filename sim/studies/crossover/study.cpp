#include "sim/studies/crossover/study.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// `fast` is about this near to `exact` on each of the two times.
constexpr double least_tie = 0.03;

Finding start(const Contest& contest, const Axis& axis) {
  const Machine machine = contest.baseline.machine_at(axis, axis.from);
  const Machine other = contest.variant.machine_at(axis, axis.from);
  Finding finding{contest, machine.name, other.name, std::nullopt, {}, std::nullopt};
  if (machine.calibration && other.calibration)
    finding.calibration =
        machine.calibration->median_error_pct > other.calibration->median_error_pct
            ? machine.calibration
            : other.calibration;
  return finding;
}

void add_recorded(Study& study, const StudyOptions& options) {
  for (Finding& finding : study.findings) {
    finding.measured = recorded_curve(
        finding.contest, study.axis,
        read_measurements(options.measurements, options.device, finding.machine),
        read_measurements(options.measurements, options.device, finding.variant_machine));
    if (finding.measured->points.empty())
      finding.measured->reason = "the file has no pair of rows for it";
  }
  if (std::ranges::all_of(study.findings,
                          [](const Finding& finding) { return finding.measured->points.empty(); }))
    throw InputError({options.measurements},
                     "has no value in the range at which both sides were measured with this "
                     "workload's other sizes");
}

}  // namespace

Study run_study(const std::vector<Contest>& contests, const Axis& axis,
                const StudyOptions& options) {
  Study study{"", axis, {}, {}};
  const Variant& first = contests.front().baseline;
  study.workload =
      first.workload_at(axis, round_up(axis.from, std::max<Count>(1, first.grain(axis)))).name;
  std::vector<double> ties;
  for (const Contest& contest : contests) {
    const std::optional<Calibration>& errors =
        study.findings.emplace_back(start(contest, axis)).calibration;
    ties.push_back(std::max(least_tie, errors ? errors->median_error_pct / 100 : 0));
  }
  if (!options.measurements.empty()) add_recorded(study, options);
  Count noisy = 0;
  std::optional<Search> native;
  if (options.measures) native.emplace(contests, axis, native_timer(axis, noisy));
  Search search(contests, axis, simulated_timer(axis, options.fidelity, options.workers));
  search.run(ties);

  if (native) native->run(ties);
  std::vector<std::vector<Count>> measured_values(contests.size());
  for (std::size_t i = 0; i < contests.size(); ++i) {
    std::optional<Curve>& measured = study.findings[i].measured;
    if (native) measured = native->curves()[i];
    if (!measured) continue;
    measured->tie = ties[i];
    for (const auto& point : measured->points) measured_values[i].push_back(point.first);
  }
  search.sample(measured_values);
  for (std::size_t i = 0; i < contests.size(); ++i) {
    Finding& finding = study.findings[i];
    finding.predicted = search.curves()[i];
    if (!finding.predicted.reason.empty() && !finding.predicted.points.empty())
      study.warnings.push_back(fmt::format("{} skips some values: {}",
                                           printable(finding.contest.variant.name),
                                           finding.predicted.reason));
  }
  if (noisy > 0)
    study.warnings.push_back(
        fmt::format("this computer was too noisy to trust {} of the timings", noisy));
  return study;
}

}  // namespace xsim
