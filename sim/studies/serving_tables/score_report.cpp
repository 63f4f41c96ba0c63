#include "sim/studies/serving_tables/score_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/errors.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

Fields score_fields(const Score& score) {
  const std::optional<double>& predicted = score.predicted;
  return {{"row", static_cast<Count>(score.row->row)},
          {"line", score.row->where.line},
          {"run", score.row->description},
          {"metric", score.measure.metric},
          {"measured", score.measure.value},
          {"predicted", predicted ? FieldValue(*predicted) : FieldValue()},
          {"error_pct",
           predicted ? FieldValue(error_pct(*predicted, score.measure.value)) : FieldValue()},
          {"reason", predicted ? FieldValue() : FieldValue(score.reason)}};
}

void write_scores_json(const ServingScores& all, std::ostream& out) {
  Json document{{"machine", all.machine},
                {"device", all.table->device},
                {"fidelity", name_in(fidelity_names, all.fidelity)}};
  for (const HostKey& key : all.fitted) document["fitted_s"][key.name] = key.value_s;
  for (const auto& [metric, errors] : errors_by_metric(all.scores)) {
    document["groups"].push_back({{"metric", metric}});
    document["groups"].back().update(to_json(error_fields(summarise(errors))));
  }
  for (const Score& score : all.scores) document["rows"].push_back(to_json(score_fields(score)));
  write_document(document, out);
}

void write_scores_table(const ServingScores& all, std::ostream& out) {
  std::vector<TextRow> rows{{"row", "metric", "measured", "predicted", "error", "run"}};
  for (const auto& [row, measure, predicted, reason] : all.scores) {
    const auto shown =
        measure.metric.find('.') != std::string::npos ? format_seconds : format_plain;
    rows.push_back({std::to_string(row->row), measure.metric, shown(measure.value),
                    predicted ? shown(*predicted) : "-",
                    predicted ? fmt::format("{:+.1f}%", error_pct(*predicted, measure.value)) : "-",
                    predicted ? row->description : "not run: " + reason});
  }
  write_columns(rows, "rlrrrl", out);
  out << fmt::format("\n{} against {}\n", printable(all.machine),
                     printable(all.table->device.empty() ? "the measurements" : all.table->device));
  for (const HostKey& key : all.fitted)
    out << fmt::format("{} is fitted to {}\n", key.name, format_seconds(key.value_s));
  rows = {{"metric", "rows", "median", "mean", "worst", "bias"}};
  for (const auto& [metric, errors] : errors_by_metric(all.scores)) {
    const ErrorSummary summary = summarise(errors);
    rows.push_back({metric, std::to_string(summary.rows), format_percent(summary.median_pct / 100),
                    format_percent(summary.mean_pct / 100), format_percent(summary.worst_pct / 100),
                    fmt::format("{:+.1f}%", summary.bias_pct)});
  }
  write_columns(rows, "lrrrrr", out);
}

}  // namespace

void write_scores(const ServingScores& scores, Format format, std::ostream& out) {
  if (format == Format::table) return write_scores_table(scores, out);
  if (format == Format::json) return write_scores_json(scores, out);
  std::vector<Fields> rows;
  std::ranges::transform(scores.scores, std::back_inserter(rows), score_fields);
  write_csv_rows(rows, out);
}

}  // namespace xsim
