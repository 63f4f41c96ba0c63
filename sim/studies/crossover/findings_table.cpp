#include "sim/studies/crossover/findings_table.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/crossover/sentence.hpp"

namespace xsim {
namespace {

std::string ranges_text(const Curve& curve, Verdict verdict, const Axis& axis) {
  std::vector<std::string> parts;
  for (const auto& [from, to] : curve.ranges(verdict))
    parts.push_back(from == to ? axis.shown(from) : axis.shown(from) + ".." + axis.shown(to));
  return parts.empty() ? "nowhere" : fmt::format("{}", fmt::join(parts, ", "));
}

void write_finding(const Finding& finding, const Axis& axis, Metric metric, std::ostream& out) {
  const Curve& curve = finding.predicted;
  out << '\n' << printable(sentence_of(finding, axis, metric)) << '\n';
  if (curve.summary() == CurveVerdict::sometimes_wins)
    out << fmt::format("  wins {}; ties {}; loses {}\n", ranges_text(curve, Verdict::wins, axis),
                       ranges_text(curve, Verdict::ties, axis),
                       ranges_text(curve, Verdict::loses, axis));
  for (const Crossing& crossing : curve.crossings(finding.calibration)) {
    if (!curve.points.at(crossing.at).both_fit()) continue;
    out << fmt::format("  {} at {}", crossing.starts_winning ? "starts" : "stops",
                       axis.place(crossing.at));
    if (const auto intensity = curve.points.at(crossing.at).variant.arithmetic_intensity)
      out << fmt::format(", at {} flop/B", format_plain(*intensity));
    if (crossing.confidence)
      out << fmt::format(
          "; likely {} to {}, confidence {:.0f}%", axis.shown(rounded(crossing.low.value_or(0))),
          axis.shown(rounded(crossing.high.value_or(0))), 100 * *crossing.confidence);
    out << '\n';
  }
  if (!finding.measured) return;
  if (finding.measured->points.empty()) {
    out << "  not measured: " << finding.measured->reason << '\n';
    return;
  }
  const Agreement agreement = agreement_of(curve, *finding.measured);
  out << fmt::format(
      "  measured: wins {}; regret {:.1f}% on average, {:.1f}% at worst; {} of {} clear choices "
      "right\n",
      ranges_text(*finding.measured, Verdict::wins, axis), 100 * agreement.mean_regret,
      100 * agreement.worst_regret, agreement.right_choices, agreement.clear_points);
}

std::string gain_text(const TrialPair& point, const Objective& objective) {
  if (!point.variant.fits()) return "out";
  if (point.baseline.fits()) return fmt::format("{:.2f}", point.speedup());
  const double cost = point.variant.cost;
  return cost > 0 ? fmt::format("alone: {:.4g}", objective.value_of(cost)) : "alone";
}

void write_speedups(std::span<const Finding> findings, const Axis& axis, const Objective& objective,
                    bool all_points, std::ostream& out) {
  std::map<Count, TextRow> by_value;
  std::vector<TextRow> rows{{axis.name}};
  for (const Finding& finding : findings) {
    const std::size_t column = rows[0].size();
    rows[0].push_back(printable(finding.contest.variant.name));
    if (finding.measured) rows[0].emplace_back("measured");
    for (const auto& [at, point] : finding.predicted.points) {
      const bool is_round =
          is_power_of_two(at) || at == axis.from || at == axis.to || axis.to < 8 * axis.from;
      if (!all_points && !is_round) continue;
      TextRow& row = by_value.try_emplace(at, TextRow{axis.shown(at)}).first->second;
      row.resize(column);
      row.push_back(gain_text(point, objective));
      if (const TrialPair* measured = finding.measured_at(at))
        row.push_back(fmt::format("{:.2f}", measured->speedup()));
    }
  }
  const std::vector<Count> first = axis.first_values(1);
  for (auto& [at, row] : by_value) {
    row.resize(rows[0].size());
    if (all_points || !axis.is_costly || std::ranges::binary_search(first, at)) rows.push_back(row);
  }
  write_columns(rows, std::string(rows[0].size(), 'r'), out);
}

}  // namespace

void write_findings_table(const Findings& found, bool all_points, std::ostream& out) {
  for (auto first = found.contests.begin(); first != found.contests.end();) {
    const auto end = std::find_if(first, found.contests.end(), [&](const Finding& other) {
      return other.machine != first->machine || other.contest.op != first->contest.op ||
             other.contest.baseline.name != first->contest.baseline.name;
    });
    const std::string& op = first->contest.op;
    // When devices are compared, the baseline's name is already the machine's.
    const std::string place = first->contest.question == "device" ? "" : " on " + first->machine;
    out << fmt::format("{}{}: {} over {}, by {}\n\n", first == found.contests.begin() ? "" : "\n",
                       printable((op.empty() ? found.workload : op) + place),
                       found.objective.is_time() ? "speed-up" : "gain",
                       printable(first->contest.baseline.name), found.objective.words());
    write_speedups({first, end}, found.axis, found.objective, all_points, out);
    for (; first != end; ++first) write_finding(*first, found.axis, found.objective.metric, out);
  }
  if (const std::vector<std::string> obstacles = obstacle_sentences(found); !obstacles.empty()) {
    out << fmt::format(
        "\nout: the variant cannot win; alone: the baseline cannot, so this is the variant's own "
        "figure ({}).\n",
        found.objective.unit());
    for (const std::string& sentence : obstacles) out << printable(sentence) << '\n';
  }
  if (!found.best.empty()) out << '\n';
  for (const std::string& sentence : best_sentences(found)) out << printable(sentence) << '\n';
  const bool is_calibrated = std::ranges::all_of(
      found.contests, [](const Finding& finding) { return finding.calibration.has_value(); });
  out << fmt::format(
      "\nWithin {:.0f}%, or within the sampling error, is a tie.{}\n",
      100 * found.contests.front().predicted.tie,
      is_calibrated
          ? ""
          : " A machine is uncalibrated, so its crossings have no interval; see `xsim calibrate`.");
  std::vector<std::string> predictions;
  for (const Finding& finding : found.contests) {
    if (finding.calibration && !finding.calibration->relative.empty())
      add_once(predictions, fmt::format("{} is a prediction, which takes the errors of {}.",
                                        finding.calibrated_machine, finding.calibration->relative));
  }
  for (const std::string& line : predictions) out << printable(line) << '\n';
}

}  // namespace xsim
