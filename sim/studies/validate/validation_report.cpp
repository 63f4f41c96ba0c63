#include "sim/studies/validate/validation_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/errors.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

struct Errors {
  std::vector<double> simulated;
  std::vector<double> roofline;

  void add(const Measurement& row, const Prediction& prediction) {
    simulated.push_back(error_pct(prediction.time_us, row.time_us));
    roofline.push_back(error_pct(prediction.roofline_us, row.time_us));
  }
};

struct GroupedErrors {
  Errors all;
  std::map<std::pair<std::string, std::string>, Errors> by_op_and_dtype;
};

GroupedErrors group_errors(const Validation& validation) {
  GroupedErrors errors;
  for (std::size_t i = 0; i < validation.rows.size(); ++i) {
    const Measurement& row = validation.rows[i];
    if (!validation.predictions[i].ran()) continue;
    errors.all.add(row, validation.predictions[i]);
    errors.by_op_and_dtype[{row.subject.op, row.subject.dtype}].add(row, validation.predictions[i]);
  }
  return errors;
}

std::string verdict(double error) { return std::abs(error) <= tolerated_error_pct ? "OK" : "MISS"; }

FieldValue count_or_text(const std::string& text) {
  Count count = 0;
  const char* end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, count);
  return stop == end && problem == std::errc() ? FieldValue(count) : FieldValue(text);
}

std::optional<double> change_us(const Prediction& prediction, std::size_t variation) {
  if (!prediction.ran() || std::isnan(prediction.changes_us[variation])) return std::nullopt;
  return prediction.changes_us[variation];
}

Fields row_fields(const Measurement& row, const Prediction& prediction, std::size_t variations) {
  Fields fields{
      {"row", static_cast<Count>(row.row)}, {"line", row.where.line}, {"op", row.subject.op}};
  for (const auto& [key, text] : row.subject.keys) fields.emplace_back(key, count_or_text(text));
  const double error = error_pct(prediction.time_us, row.time_us);
  fields.emplace_back("measured_us", row.time_us);
  for (auto& [name, value] : Fields{{"predicted_us", prediction.time_us},
                                    {"roofline_us", prediction.roofline_us},
                                    {"error_pct", error},
                                    {"verdict", verdict(error)},
                                    {"bottleneck", prediction.bottleneck},
                                    {"blocks", prediction.blocks},
                                    {"waves", prediction.waves},
                                    {"tiling", prediction.tiling}})
    fields.emplace_back(name, prediction.ran() ? value : FieldValue());
  fields.emplace_back("reason", prediction.ran() ? FieldValue() : FieldValue(prediction.reason));
  fields.emplace_back("clock_hz", prediction.ran() ? prediction.clock_hz : FieldValue());
  for (std::size_t i = 0; i < variations; ++i) {
    const std::optional<double> change = change_us(prediction, i);
    fields.emplace_back(fmt::format("change_{}_us", i + 1), change ? *change : FieldValue());
  }
  return fields;
}

std::vector<Fields> all_row_fields(const Validation& validation) {
  std::vector<Fields> rows;
  rows.reserve(validation.rows.size());
  for (std::size_t i = 0; i < validation.rows.size(); ++i)
    rows.push_back(
        row_fields(validation.rows[i], validation.predictions[i], validation.variations.size()));
  return rows;
}

Json summary_json(const Errors& errors) {
  Json summary = to_json(error_fields(summarise(errors.simulated)));
  summary["roofline"] = to_json(error_fields(summarise(errors.roofline)));
  return summary;
}

/// Notes that several rows share are given once.
std::vector<std::string> notes_of(const Validation& validation) {
  std::vector<std::string> notes;
  for (const Prediction& prediction : validation.predictions) {
    for (const std::string& note : prediction.notes) {
      add_once(notes, note);
    }
  }
  return notes;
}

void write_as_json(const Validation& validation, std::ostream& out) {
  const GroupedErrors errors = group_errors(validation);
  Json document{{"machine", validation.machine},
                {"device", validation.device},
                {"fidelity", name_in(fidelity_names, validation.fidelity)},
                {"tolerated_error_pct", tolerated_error_pct}};
  document.update(summary_json(errors.all));
  document["groups"] = Json::array();
  for (const auto& [group, its_errors] : errors.by_op_and_dtype) {
    document["groups"].push_back({{"op", group.first}, {"dtype", group.second}});
    document["groups"].back().update(summary_json(its_errors));
  }
  for (const Fields& row : all_row_fields(validation)) document["rows"].push_back(to_json(row));
  document["notes"] = notes_of(validation);
  write_document(document, out);
}

std::string shape_of(const Case& subject) {
  std::vector<std::string> parts;
  for (const auto& [key, text] : subject.keys) {
    if (!key.ends_with("dtype") && (key != "batch" || text != "1"))
      parts.push_back(fmt::format("{}={}", key, text));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

TextRow summary_row(const std::string& op, const std::string& dtype, const Errors& errors) {
  const ErrorSummary summary = summarise(errors.simulated);
  return {op,
          dtype,
          std::to_string(summary.rows),
          format_percent(summary.median_pct / 100),
          format_percent(summary.mean_pct / 100),
          format_percent(summary.worst_pct / 100),
          fmt::format("{:+.1f}%", summary.bias_pct),
          format_percent(summary.ok_fraction),
          format_percent(summarise(errors.roofline).median_pct / 100)};
}

/// One line for each stretch of rows with the same reason.
std::vector<TextRow> rows_not_run(const Validation& validation) {
  const std::vector<Prediction>& predictions = validation.predictions;
  std::vector<TextRow> lines;
  for (std::size_t first = 0, end = 0; first < predictions.size(); first = end) {
    const std::string& reason = predictions[first].reason;
    while (end < predictions.size() && predictions[end].reason == reason) ++end;
    if (predictions[first].ran()) continue;
    const std::size_t from = validation.rows[first].row;
    const std::size_t to = validation.rows[end - 1].row;
    lines.push_back({from == to ? fmt::format("row {} not run", from)
                                : fmt::format("rows {} to {} not run", from, to),
                     reason});
  }
  return lines;
}

void write_variations(const Validation& validation, std::ostream& out) {
  std::vector<TextRow> lines{{"variation", "rows", "least change", "median", "most"}};
  for (std::size_t i = 0; i < validation.variations.size(); ++i) {
    std::vector<double> changes;
    for (const Prediction& prediction : validation.predictions) {
      if (const std::optional<double> change = change_us(prediction, i))
        changes.push_back(100 * *change / prediction.time_us);
    }
    TextRow& line = lines.emplace_back(
        TextRow{printable(validation.variations[i]), std::to_string(changes.size())});
    for (const double part : {0.0, 0.5, 1.0})
      line.push_back(changes.empty() ? "" : fmt::format("{:+.1f}%", quantile(changes, part)));
  }
  write_columns(lines, "lrrrr", out << '\n');
}

void write_as_table(const Validation& validation, std::ostream& out) {
  std::vector<TextRow> rows{
      {"row", "op", "dtype", "measured", "predicted", "roofline", "error", "", "shape"}};
  std::vector<TextRow> remarks = rows_not_run(validation);
  for (std::size_t i = 0; i < validation.rows.size(); ++i) {
    const Measurement& row = validation.rows[i];
    const Prediction& prediction = validation.predictions[i];
    if (!prediction.ran()) continue;
    const double error = error_pct(prediction.time_us, row.time_us);
    rows.push_back({std::to_string(row.row), row.subject.op, row.subject.dtype,
                    format_seconds(row.time_us / 1e6), format_seconds(prediction.time_us / 1e6),
                    format_seconds(prediction.roofline_us / 1e6), fmt::format("{:+.1f}%", error),
                    verdict(error), shape_of(row.subject)});
  }
  for (const std::string& note : notes_of(validation)) remarks.push_back({"note", note});
  if (rows.size() > 1) write_columns(rows, "rllrrrrll", out);
  if (rows.size() > 1 && !remarks.empty()) out << '\n';
  write_columns(remarks, "ll", out);

  const GroupedErrors errors = group_errors(validation);
  out << fmt::format("\n{} against {}: {} of {} rows run\n", printable(validation.machine),
                     printable(validation.device.empty() ? "the measurements" : validation.device),
                     errors.all.simulated.size(), validation.rows.size());
  if (errors.all.simulated.empty()) return;
  rows = {{"op", "dtype", "rows", "median", "mean", "worst", "bias", "OK", "roofline's median"}};
  for (const auto& [group, its_errors] : errors.by_op_and_dtype)
    rows.push_back(summary_row(group.first, group.second, its_errors));
  if (rows.size() > 2) rows.push_back(summary_row("all", "", errors.all));
  write_columns(rows, "llrrrrrrr", out);
  if (!validation.variations.empty()) write_variations(validation, out);
}

}  // namespace

void write_validation(const Validation& validation, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_as_table(validation, out); break;
    case Format::json: write_as_json(validation, out); break;
    case Format::csv: write_csv_rows(all_row_fields(validation), out); break;
  }
}

}  // namespace xsim
