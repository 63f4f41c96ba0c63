#include "sim/studies/tune/tune_report.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

constexpr std::size_t max_rows = 8;

Fields candidate_fields(const TunedCandidate& candidate) {
  const Figures& figures = candidate.figures;
  Fields fields{{"time_s", figures.time_s},
                {"tflop_s", figures.flops_per_second() / 1e12},
                {"bandwidth_gb_s", share(real(figures.bytes), figures.time_s) / 1e9},
                {"default", candidate.is_default}};
  add_occupancy(candidate.occupancy, fields);
  for (const auto& [key, choice] : candidate.tiling.keys)
    fields.emplace_back("tiling." + key,
                        std::visit([](const auto& value) { return FieldValue(value); }, choice));
  return fields;
}

void write_task_table(const TunedTask& task, bool shows_all, std::ostream& out) {
  out << fmt::format("\n{}: {}\n", printable(task.op), task.signature);
  TextRow keys;
  for (const TunedCandidate& candidate : task.candidates) {
    for (const auto& key : candidate.tiling.keys) {
      if (std::ranges::count(keys, key.first) == 0) keys.push_back(key.first);
    }
  }
  std::vector<TextRow> rows{{"rank", "time", "TFLOP/s", "GB/s", "waves", "occupancy"}};
  rows[0].insert(rows[0].end(), keys.begin(), keys.end());
  for (std::size_t i = 0; i < task.candidates.size(); ++i) {
    const TunedCandidate& candidate = task.candidates[i];
    if (!shows_all && i >= max_rows && !candidate.is_default) continue;
    const Figures& figures = candidate.figures;
    TextRow& row = rows.emplace_back(TextRow{
        fmt::format("{}{}", candidate.is_default ? "*" : "", i + 1), format_seconds(figures.time_s),
        format_plain(figures.flops_per_second() / 1e12),
        format_plain(share(real(figures.bytes), figures.time_s) / 1e9),
        format_plain(candidate.occupancy.waves()), format_percent(candidate.occupancy.filled())});
    for (const std::string& key : keys) {
      const Tiling::Choice* choice = candidate.tiling.find(key);
      row.push_back(choice != nullptr ? text_of(*choice) : "-");
    }
  }
  write_columns(rows, std::string(rows[0].size(), 'r'), out);
}

}  // namespace

void write_tuning(const TuneResult& result, Format format, bool shows_all, std::ostream& out) {
  if (format == Format::table) {
    out << fmt::format(
        "{} on {}: tilings by simulated time, from cold caches; * is what a run takes by default\n",
        printable(result.workload), printable(result.machine));
    for (const TunedTask& task : result.tasks) write_task_table(task, shows_all, out);
    return;
  }
  Json document{{"machine", result.machine}, {"workload", result.workload}};
  std::vector<Fields> rows;
  for (const TunedTask& task : result.tasks) {
    Json entry{{"name", task.op}, {"task", task.signature}};
    for (const TunedCandidate& candidate : task.candidates) {
      const Fields fields = candidate_fields(candidate);
      entry["candidates"].push_back(to_json(fields));
      Fields& row =
          rows.emplace_back(Fields{{"name", task.op},
                                   {"task", task.signature},
                                   {"rank", static_cast<Count>(entry["candidates"].size())}});
      row.insert(row.end(), fields.begin(), fields.end());
    }
    document["ops"].push_back(entry);
  }
  if (format == Format::json) return write_document(document, out);
  write_csv_rows(rows, out);
}

}  // namespace xsim
