#include "sim/studies/calibrate/calibration_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

struct Score {
  std::string rows;
  std::string model;
  ErrorSummary errors;
};

std::vector<Score> scores_of(const CalibrationResult& result) {
  std::vector<Score> scores;
  for (const auto& [rows, errors] :
       {std::pair("held_out", &result.held_out_rows), std::pair("fitted", &result.fitted_rows)}) {
    scores.push_back({rows, "before", summarise(errors->before)});
    scores.push_back({rows, "after", summarise(errors->after)});
    scores.push_back({rows, "fitted_roofline", summarise(errors->roofline)});
  }
  return scores;
}

/// The held-out errors before and after the fit, by the kind of op.
std::map<std::string, std::pair<ErrorSummary, ErrorSummary>> scores_by_op(const ModelErrors& all) {
  std::map<std::string, ModelErrors> groups;
  for (std::size_t i = 0; i < all.ops.size(); ++i) {
    groups[all.ops[i]].before.push_back(all.before[i]);
    groups[all.ops[i]].after.push_back(all.after[i]);
  }
  std::map<std::string, std::pair<ErrorSummary, ErrorSummary>> scores;
  for (const auto& [op, errors] : groups)
    scores[op] = {summarise(errors.before), summarise(errors.after)};
  return scores;
}

Fields value_fields(const FittedValue& value) {
  return {{"parameter", value.key},    {"before", value.before},
          {"after", value.after},      {"low", value.low},
          {"high", value.high},        {"has_effect", value.has_effect},
          {"pinned", value.is_pinned}, {"at_bound", value.is_at_bound}};
}

void write_as_json(const std::string& machine, const CalibrationResult& result, std::ostream& out) {
  Json document{{"machine", machine},
                {"stack", result.fit.stack.empty() ? Json() : Json(result.fit.stack)},
                {"parameters", Json::array()}};
  for (const FittedValue& value : result.fit.values)
    document["parameters"].push_back(to_json(value_fields(value)));
  for (const Score& score : scores_of(result))
    document[score.rows][score.model] = to_json(error_fields(score.errors));
  document["held_out_by_op"] = Json::array();
  for (const auto& [op, errors] : scores_by_op(result.held_out_rows)) {
    document["held_out_by_op"].push_back({{"op", op},
                                          {"before", to_json(error_fields(errors.first))},
                                          {"after", to_json(error_fields(errors.second))}});
  }
  document["roofline"] = {{"compute_efficiency", result.roofline.compute_efficiency},
                          {"bandwidth_efficiency", result.roofline.bandwidth_efficiency},
                          {"overhead_us", result.roofline.overhead_us}};
  document["warnings"] = result.warnings;
  write_document(document, out);
}

void write_as_csv(const CalibrationResult& result, std::ostream& out) {
  std::vector<Fields> rows;
  if (!result.fit.stack.empty())
    rows.push_back(
        {{"parameter", std::string("stack")}, {"before", {}}, {"after", result.fit.stack}});
  for (const FittedValue& value : result.fit.values) rows.push_back(value_fields(value));
  for (const Score& score : scores_of(result)) {
    Fields& row = rows.emplace_back(Fields{{"rows", score.rows}, {"model", score.model}});
    std::ranges::copy(error_fields(score.errors), std::back_inserter(row));
  }
  write_csv_rows(rows, out);
}

std::string remark_on(const FittedValue& value) {
  if (!value.has_effect) return "no effect on these rows";
  if (!value.is_pinned) return "not pinned down";
  return value.is_at_bound ? "at its bound" : "";
}

std::string in_words(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

void write_as_table(const std::string& machine, const CalibrationResult& result,
                    std::ostream& out) {
  out << fmt::format(
      "{}, with {}\n\n", printable(machine),
      result.fit.stack.empty() ? "its own stack" : "the stack " + printable(result.fit.stack));
  std::vector<TextRow> rows{{"parameter", "before", "after", "bounds", ""}};
  for (const FittedValue& value : result.fit.values) {
    rows.push_back(
        {value.key, value.before, value.after, value.low + " to " + value.high, remark_on(value)});
  }
  write_columns(rows, "lrrll", out);
  rows = {{"rows", "error of", "median", "mean", "worst", "within 20%"}};
  for (const auto& [set, model, errors] : scores_of(result)) {
    if (errors.rows == 0) continue;
    rows.push_back({fmt::format("{} {}", errors.rows, in_words(set)), in_words(model),
                    format_percent(errors.median_pct / 100), format_percent(errors.mean_pct / 100),
                    format_percent(errors.worst_pct / 100), format_percent(errors.ok_fraction)});
  }
  write_columns(rows, "llrrrr", out << '\n');
  rows = {{"held out", "rows", "median before", "after", "within 20%"}};
  for (const auto& [op, errors] : scores_by_op(result.held_out_rows)) {
    const auto& [before, after] = errors;
    rows.push_back({op, std::to_string(after.rows), format_percent(before.median_pct / 100),
                    format_percent(after.median_pct / 100), format_percent(after.ok_fraction)});
  }
  if (rows.size() > 2) write_columns(rows, "lrrrr", out << '\n');
  out << fmt::format(
      "\nThe fitted roofline has {} of the compute, {} of the bandwidth and {} us.\n",
      format_percent(result.roofline.compute_efficiency),
      format_percent(result.roofline.bandwidth_efficiency),
      format_plain(result.roofline.overhead_us));
}

}  // namespace

void write_calibration(const std::string& machine, const CalibrationResult& result, Format format,
                       std::ostream& out) {
  switch (format) {
    case Format::table: write_as_table(machine, result, out); break;
    case Format::json: write_as_json(machine, result, out); break;
    case Format::csv: write_as_csv(result, out); break;
  }
}

}  // namespace xsim
