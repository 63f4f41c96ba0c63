#include "sim/studies/crossover/findings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/studies/crossover/search.hpp"
#include "sim/studies/crossover/timers.hpp"

namespace xsim {
namespace {

Finding start(const Contest& contest, const Axis& axis) {
  const Machine machine = contest.baseline.machine_at(axis, axis.from);
  const Machine other = contest.variant.machine_at(axis, axis.from);
  Finding finding{contest, machine.name, other.name, std::nullopt, {}, std::nullopt};
  if (!machine.calibration || !other.calibration) return finding;
  const Machine& worse =
      machine.calibration->median_error_pct > other.calibration->median_error_pct ? machine : other;
  finding.calibration = worse.calibration;
  finding.calibrated_machine = worse.name;
  return finding;
}

void add_recorded(Findings& found, const Evidence& evidence) {
  for (Finding& finding : found.contests) {
    finding.measured = recorded_curve(
        finding.contest, found.axis,
        read_measurements(evidence.measurements, evidence.device, finding.machine),
        read_measurements(evidence.measurements, evidence.device, finding.variant_machine));
    if (finding.measured->points.empty())
      finding.measured->reason = "the file has no pair of rows for it";
  }
  if (std::ranges::all_of(found.contests,
                          [](const Finding& finding) { return finding.measured->points.empty(); }))
    throw InputError({evidence.measurements},
                     "has no value in the range at which both sides were measured with this "
                     "workload's other sizes");
}

}  // namespace

Findings run_contests(const std::vector<Contest>& contests, const Evidence& evidence,
                      Trials& trials) {
  const Axis& axis = trials.axis();
  Findings found{contests.front().baseline.first_workload(axis).name, axis, {}, {}};
  std::vector<double> ties;
  for (const Contest& contest : contests) {
    const std::optional<Calibration>& errors =
        found.contests.emplace_back(start(contest, axis)).calibration;
    ties.push_back(std::max(min_tie, errors ? errors->median_error_pct / 100 : 0));
  }
  if (!evidence.measurements.empty()) add_recorded(found, evidence);
  Count noisy = 0;
  std::optional<Trials> timings;
  std::optional<Search> native;
  if (evidence.measures) native.emplace(contests, timings.emplace(axis, native_timer(axis, noisy)));
  Search search(contests, trials);
  search.run(ties);

  if (native) native->run(ties);
  std::vector<std::vector<Count>> measured_values(contests.size());
  for (std::size_t i = 0; i < contests.size(); ++i) {
    std::optional<Curve>& measured = found.contests[i].measured;
    if (native) measured = native->curves()[i];
    if (!measured) continue;
    measured->tie = ties[i];
    for (const auto& point : measured->points) measured_values[i].push_back(point.first);
  }
  search.sample(measured_values);
  for (std::size_t i = 0; i < contests.size(); ++i) {
    Finding& finding = found.contests[i];
    finding.predicted = search.curves()[i];
    if (!finding.predicted.reason.empty() && !finding.predicted.points.empty())
      found.warnings.push_back(fmt::format("{} skips some values: {}",
                                           printable(finding.contest.variant.name),
                                           finding.predicted.reason));
  }
  if (noisy > 0)
    found.warnings.push_back(
        fmt::format("this computer was too noisy to trust {} of the timings", noisy));
  return found;
}

}  // namespace xsim
