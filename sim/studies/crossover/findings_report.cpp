#include "sim/studies/crossover/findings_report.hpp"

#include <fmt/format.h>

#include <bit>
#include <ostream>
#include <set>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/crossover/sentence.hpp"

namespace xsim {
namespace {

constexpr std::array verdict_names{"loses", "ties", "wins"};

FieldValue or_null(const std::optional<double>& value) {
  return value ? FieldValue(*value) : FieldValue();
}

const TrialPair* measured_at(const Finding& finding, Count at) {
  if (!finding.measured || !finding.measured->points.contains(at)) return nullptr;
  return &finding.measured->points.at(at);
}

Fields point_fields(const Finding& finding, Count at, const TrialPair& point) {
  Fields fields{{"at", at},
                {"speedup", point.speedup()},
                {"verdict", name_in(verdict_names, finding.predicted.verdict(point))},
                {"time_s", point.variant.time_s},
                {"baseline_time_s", point.baseline.time_s},
                {"arithmetic_intensity", point.variant.arithmetic_intensity},
                {"limit", point.variant.limit.name},
                {"baseline_limit", point.baseline.limit.name}};
  const TrialPair* measured = measured_at(finding, at);
  if (finding.measured)
    fields.emplace_back("measured_speedup",
                        measured != nullptr ? FieldValue(measured->speedup()) : FieldValue());
  return fields;
}

Fields identity_fields(const Finding& finding) {
  const Contest& contest = finding.contest;
  return {{"name", contest.variant.name},
          {"baseline", contest.baseline.name},
          {"question", contest.question},
          {"machine", finding.machine},
          {"op", contest.op.empty() ? FieldValue() : FieldValue(contest.op)}};
}

Json curve_json(const Curve& curve, const std::optional<Calibration>& errors) {
  Json entry{{"verdict", name_in(curve_verdict_names, curve.summary())},
             {"wins", curve.ranges(Verdict::wins)},
             {"ties", curve.ranges(Verdict::ties)},
             {"losses", curve.ranges(Verdict::loses)},
             {"crossings", Json::array()}};
  for (const Crossing& crossing : curve.crossings(errors)) {
    entry["crossings"].push_back(to_json(
        Fields{{"at", crossing.at},
               {"direction", std::string(crossing.starts_winning ? "starts" : "stops")},
               {"arithmetic_intensity", curve.points.at(crossing.at).variant.arithmetic_intensity},
               {"low", or_null(crossing.low)},
               {"high", or_null(crossing.high)},
               {"confidence", or_null(crossing.confidence)}}));
  }
  if (!curve.reason.empty()) entry["reason"] = curve.reason;
  return entry;
}

void write_findings_json(const Findings& found, std::ostream& out) {
  const Axis& axis = found.axis;
  Json document{
      {"workload", found.workload},
      {"axis", {{"name", axis.name}, {"from", axis.from}, {"to", axis.to}, {"unit", axis.unit}}}};
  for (const Finding& finding : found.contests) {
    Json entry = to_json(identity_fields(finding));
    entry.update({{"sentence", sentence_of(finding, axis)},
                  {"calibrated", finding.calibration.has_value()},
                  {"tie", finding.predicted.tie}});
    entry.update(curve_json(finding.predicted, finding.calibration));
    entry["points"] = Json::array();
    for (const auto& [at, point] : finding.predicted.points)
      entry["points"].push_back(to_json(point_fields(finding, at, point)));
    if (finding.measured) {
      const Agreement agreement = agreement_of(finding.predicted, *finding.measured);
      entry["measured"] = curve_json(*finding.measured, std::nullopt);
      entry["measured"].update({{"points", agreement.points},
                                {"mean_regret", agreement.mean_regret},
                                {"worst_regret", agreement.worst_regret},
                                {"clear_points", agreement.clear_points},
                                {"right_choices", agreement.right_choices},
                                {"speedups", Json::array()}});
      for (const auto& [at, point] : finding.measured->points)
        entry["measured"]["speedups"].push_back({{"at", at}, {"speedup", point.speedup()}});
    }
    document["variants"].push_back(entry);
  }
  write_document(document, out);
}

std::string ranges_text(const Curve& curve, Verdict verdict) {
  std::vector<std::string> parts;
  for (const auto& [from, to] : curve.ranges(verdict))
    parts.push_back(from == to ? std::to_string(from) : fmt::format("{}..{}", from, to));
  return parts.empty() ? "nowhere" : fmt::format("{}", fmt::join(parts, ", "));
}

void write_finding(const Finding& finding, const Axis& axis, std::ostream& out) {
  const Curve& curve = finding.predicted;
  out << '\n' << printable(sentence_of(finding, axis)) << '\n';
  if (curve.summary() == CurveVerdict::sometimes_wins)
    out << fmt::format("  wins {}; ties {}; loses {}\n", ranges_text(curve, Verdict::wins),
                       ranges_text(curve, Verdict::ties), ranges_text(curve, Verdict::loses));
  for (const Crossing& crossing : curve.crossings(finding.calibration)) {
    out << fmt::format("  {} at {}, at {} flop/B", crossing.starts_winning ? "starts" : "stops",
                       place_text(axis, crossing.at),
                       format_plain(curve.points.at(crossing.at).variant.arithmetic_intensity));
    if (crossing.confidence)
      out << fmt::format("; likely {:.0f} to {:.0f}, confidence {:.0f}%", crossing.low.value_or(0),
                         crossing.high.value_or(0), 100 * *crossing.confidence);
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
      ranges_text(*finding.measured, Verdict::wins), 100 * agreement.mean_regret,
      100 * agreement.worst_regret, agreement.right_choices, agreement.clear_points);
}

void write_speedups(std::span<const Finding> findings, const Axis& axis, bool all_points,
                    std::ostream& out) {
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
      TextRow& row =
          by_value.try_emplace(at, TextRow{axis.unit == "B" ? format_bytes(at) : axis.text(at)})
              .first->second;
      row.resize(column);
      row.push_back(fmt::format("{:.2f}", point.speedup()));
      if (const TrialPair* measured = measured_at(finding, at))
        row.push_back(fmt::format("{:.2f}", measured->speedup()));
    }
  }
  for (auto& [at, row] : by_value) {
    row.resize(rows[0].size());
    rows.push_back(row);
  }
  write_columns(rows, std::string(rows[0].size(), 'r'), out);
}

void write_findings_table(const Findings& found, bool all_points, std::ostream& out) {
  for (auto first = found.contests.begin(); first != found.contests.end();) {
    const auto end = std::find_if(first, found.contests.end(), [&](const Finding& other) {
      return other.machine != first->machine || other.contest.op != first->contest.op ||
             other.contest.question != first->contest.question;
    });
    const std::string& op = first->contest.op;
    // When devices are compared, the baseline's name is already the machine's.
    const std::string place = first->contest.question == "device" ? "" : " on " + first->machine;
    out << fmt::format("{}{}: speed-up over {}\n\n", first == found.contests.begin() ? "" : "\n",
                       printable((op.empty() ? found.workload : op) + place),
                       printable(first->contest.baseline.name));
    write_speedups({first, end}, found.axis, all_points, out);
    for (; first != end; ++first) write_finding(*first, found.axis, out);
  }
  const bool is_calibrated = std::ranges::all_of(
      found.contests, [](const Finding& finding) { return finding.calibration.has_value(); });
  out << fmt::format(
      "\nWithin {:.0f}%, or within the sampling error, is a tie.{}\n",
      100 * found.contests.front().predicted.tie,
      is_calibrated
          ? ""
          : " A machine is uncalibrated, so its crossings have no interval; see `xsim calibrate`.");
  std::set<std::string> relatives;
  for (const Finding& finding : found.contests) {
    if (finding.calibration && !finding.calibration->relative.empty())
      relatives.insert(finding.calibration->relative);
  }
  for (const std::string& relative : relatives)
    out << fmt::format("This is a prediction, which takes the errors of {}.\n",
                       printable(relative));
}

}  // namespace

void write_findings(const Findings& found, Format format, bool all_points, std::ostream& out) {
  if (format == Format::json) return write_findings_json(found, out);
  if (format == Format::table) return write_findings_table(found, all_points, out);
  std::vector<Fields> rows;
  for (const Finding& finding : found.contests) {
    for (const auto& [at, point] : finding.predicted.points) {
      Fields& row = rows.emplace_back(identity_fields(finding));
      std::ranges::copy(point_fields(finding, at, point), std::back_inserter(row));
    }
  }
  write_csv_rows(rows, out);
}

}  // namespace xsim
