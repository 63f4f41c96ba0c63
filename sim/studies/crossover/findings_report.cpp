#include "sim/studies/crossover/findings_report.hpp"

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/studies/crossover/findings_table.hpp"
#include "sim/studies/crossover/map_report.hpp"
#include "sim/studies/crossover/sentence.hpp"

namespace xsim {
namespace {

constexpr std::array verdict_names{"loses", "ties", "wins", "neither"};

FieldValue or_null(const std::optional<double>& value) {
  return value ? FieldValue(*value) : FieldValue();
}

FieldValue if_positive(double known, double value) {
  return known > 0 ? FieldValue(value) : FieldValue();
}

FieldValue if_named(const std::string& text) {
  return text.empty() ? FieldValue() : FieldValue(text);
}

/// A point that only marks where a side stops fitting has no figures.
bool was_run(const TrialPair& point, const Objective& objective) {
  return point.has_speedup() || objective.is_served;
}

Fields point_fields(const Finding& finding, const Objective& objective, Count at,
                    const TrialPair& point) {
  const auto& [baseline, variant] = point;
  const double speedup = point.has_speedup() ? point.speedup() : 0;
  const double uncertainty = 1 + point.uncertainty(finding.predicted.tie);
  Fields fields{{"at", at},
                {"speedup", if_positive(speedup, speedup)},
                {"verdict", name_in(verdict_names, finding.predicted.verdict(point))},
                {"time_s", if_positive(variant.time_s, variant.time_s)},
                {"baseline_time_s", if_positive(baseline.time_s, baseline.time_s)},
                {"arithmetic_intensity", or_null(variant.arithmetic_intensity)},
                {"limit", if_named(variant.limit.name)},
                {"baseline_limit", if_named(baseline.limit.name)}};
  const TrialPair* measured = finding.measured_at(at);
  if (finding.measured)
    fields.emplace_back("measured_speedup",
                        measured != nullptr ? FieldValue(measured->speedup()) : FieldValue());
  fields.insert(fields.end(),
                {{"speedup_low", if_positive(speedup, speedup / uncertainty)},
                 {"speedup_high", if_positive(speedup, speedup * uncertainty)},
                 {"metric", std::string(objective.info().name)},
                 {"value", if_positive(variant.cost, objective.value_of(variant.cost))},
                 {"baseline_value", if_positive(baseline.cost, objective.value_of(baseline.cost))},
                 {"obstacle", if_named(variant.obstacle)},
                 {"baseline_obstacle", if_named(baseline.obstacle)}});
  if (objective.is_served) {
    for (const auto& [key, clients] :
         {std::pair("clients", variant.clients), {"baseline_clients", baseline.clients}})
      fields.emplace_back(key, clients > 0 ? FieldValue(clients) : FieldValue());
  }
  return fields;
}

Fields identity_fields(const Finding& finding) {
  const Contest& contest = finding.contest;
  return {{"name", contest.variant.name},
          {"baseline", contest.baseline.name},
          {"question", contest.question},
          {"machine", finding.machine},
          {"op", if_named(contest.op)}};
}

Json curve_json(const Curve& curve, const std::optional<Calibration>& errors) {
  Json entry{{"verdict", name_in(curve_verdict_names, curve.summary())},
             {"wins", curve.ranges(Verdict::wins)},
             {"ties", curve.ranges(Verdict::ties)},
             {"losses", curve.ranges(Verdict::loses)},
             {"crossings", Json::array()}};
  for (const Crossing& crossing : curve.crossings(errors)) {
    entry["crossings"].push_back(
        to_json(Fields{{"at", crossing.at},
                       {"direction", std::string(crossing.starts_winning ? "starts" : "stops")},
                       {"arithmetic_intensity",
                        or_null(curve.points.at(crossing.at).variant.arithmetic_intensity)},
                       {"low", or_null(crossing.low)},
                       {"high", or_null(crossing.high)},
                       {"confidence", or_null(crossing.confidence)}}));
  }
  if (!curve.reason.empty()) entry["reason"] = curve.reason;
  return entry;
}

Json axis_json(const Axis& axis) {
  return {{"name", axis.name}, {"from", axis.from}, {"to", axis.to}, {"unit", axis.unit}};
}

Json best_json(const BestRange& range) {
  return {{"from", range.from},
          {"to", range.to},
          {"name", range.name.empty() ? Json() : Json(range.name)},
          {"ties_with", range.ties_with},
          {"from_low", range.border ? Json(range.border->first) : Json()},
          {"from_high", range.border ? Json(range.border->second) : Json()}};
}

void write_findings_json(const Findings& found, std::ostream& out) {
  const Axis& axis = found.axis;
  const Objective& objective = found.objective;
  Json document{{"workload", found.workload},      {"axis", axis_json(axis)},
                {"metric", objective.info().name}, {"metric_meaning", objective.words()},
                {"metric_unit", objective.unit()}, {"served", objective.is_served}};
  if (found.map) {
    document["machines"] = found.map->machines;
    document["second_axis"] = axis_json(found.map->row_axis);
    document["summary"] = map_sentences(found);
    document["map"] = map_json(*found.map);
    return write_document(document, out);
  }
  std::vector<std::string> summary = best_sentences(found);
  std::ranges::move(obstacle_sentences(found), std::back_inserter(summary));
  document["summary"] = summary;
  for (const BestRange& range : found.best) document["best"].push_back(best_json(range));
  for (const Finding& finding : found.contests) {
    Json entry = to_json(identity_fields(finding));
    entry.update({{"sentence", sentence_of(finding, axis, objective.metric)},
                  {"calibrated", finding.calibration.has_value()},
                  {"tie", finding.predicted.tie}});
    entry.update(curve_json(finding.predicted, finding.calibration));
    entry["points"] = Json::array();
    for (const auto& [at, point] : finding.predicted.points) {
      if (was_run(point, objective))
        entry["points"].push_back(to_json(point_fields(finding, objective, at, point)));
    }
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

}  // namespace

void write_findings(const Findings& found, Format format, bool all_points, std::ostream& out) {
  if (format == Format::json) return write_findings_json(found, out);
  if (found.map) return (format == Format::csv ? write_map_rows : write_map_table)(found, out);
  if (format == Format::table) return write_findings_table(found, all_points, out);
  std::vector<Fields> rows;
  for (const Finding& finding : found.contests) {
    for (const auto& [at, point] : finding.predicted.points) {
      if (!was_run(point, found.objective)) continue;
      Fields& row = rows.emplace_back(identity_fields(finding));
      std::ranges::copy(point_fields(finding, found.objective, at, point), std::back_inserter(row));
    }
  }
  write_csv_rows(rows, out);
}

}  // namespace xsim
