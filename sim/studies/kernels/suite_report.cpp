#include "sim/studies/kernels/suite_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim::kernels {
namespace {

Fields identity_of(const KernelResult& kernel) {
  const Op& op = *kernel.op;
  Fields fields{{"op", op.kind},
                {"dtype", std::string(info(op.precision.activations).name)},
                {"weight_dtype", std::string(info(kernel.description.weights).name)}};
  std::ranges::copy(kernel.description.keys, std::back_inserter(fields));
  fields.emplace_back("threads", kernel.threads);
  fields.emplace_back("strategy", name_in(strategy_names, op.strategy));
  return fields;
}

double intensity_of(const Work& work) { return real(work.flops()) / real(work.bytes()); }

Fields fields_of(const KernelResult& kernel) {
  Fields fields = identity_of(kernel);
  fields.emplace(fields.begin(), "name", kernel.op->name);
  fields.insert(fields.end(), {{"flops", kernel.work.flops()},
                               {"bytes", kernel.work.bytes()},
                               {"arithmetic_intensity", intensity_of(kernel.work)},
                               {"correct", kernel.agreement.holds()},
                               {"finite", kernel.agreement.is_finite},
                               {"error", kernel.agreement.error},
                               {"tolerance", kernel.agreement.tolerance}});
  if (!kernel.timing) return fields;
  const double time_s = kernel.timing->median_s;
  const double tokens = real(kernel.description.tokens);
  fields.insert(fields.end(), {{"time_s", time_s},
                               {"best_time_s", kernel.timing->best_s},
                               {"spread", kernel.timing->spread},
                               {"samples", kernel.timing->samples},
                               {"noisy", kernel.timing->is_noisy()},
                               {"gflop_s", real(kernel.work.flops()) / time_s / 1e9},
                               {"bandwidth_gb_s", real(kernel.work.bytes()) / time_s / 1e9},
                               {"us_per_token", time_s / tokens * 1e6},
                               {"tokens_per_s", tokens / time_s}});
  add_budget(kernel.budget, fields);
  return fields;
}

TextRow row_of(const KernelResult& kernel) {
  TextRow row{printable(kernel.op->name), std::to_string(kernel.threads),
              format_plain(intensity_of(kernel.work))};
  if (!kernel.timing) {
    row.resize(9, "-");
    row.emplace_back(kernel.agreement.is_finite ? "WRONG" : "NaN or Inf");
    return row;
  }
  const double time_s = kernel.timing->median_s;
  const double tokens = real(kernel.description.tokens);
  row.insert(row.end(), {format_seconds(time_s), format_percent(kernel.timing->spread),
                         format_plain(real(kernel.work.flops()) / time_s / 1e9),
                         format_plain(real(kernel.work.bytes()) / time_s / 1e9),
                         format_plain(time_s / tokens * 1e6),
                         std::string(trim(format_si(tokens / time_s, ""))),
                         kernel.timing->is_noisy() ? "OK, noisy" : "OK"});
  return row;
}

void write_suite_table(const SuiteResult& result, std::ostream& out) {
  out << fmt::format("Native kernels on {}, with {}\n\n", printable(result.device), result.isa);
  std::vector<TextRow> rows{{"kernel", "threads", "flop/B", "median", "spread", "GFLOP/s", "GB/s",
                             "us/token", "tokens/s", "check"}};
  std::ranges::transform(result.kernels, std::back_inserter(rows), row_of);
  write_columns(rows, "lrrrrrrrrl", out);
  write_budgets(result.budgets(), out);
}

void write_suite_json(const SuiteResult& result, std::ostream& out) {
  Json document{{"device", result.device},
                {"isa", result.isa},
                {"noisy", result.noisy() > 0},
                {"kernels", Json::array()},
                {"skipped", Json::array()}};
  for (const KernelResult& kernel : result.kernels)
    document["kernels"].push_back(to_json(fields_of(kernel)));
  for (const auto& [name, reason] : result.skipped)
    document["skipped"].push_back({{"name", name}, {"reason", reason}});
  Fields whole;
  add_budget(result.budget, whole);
  document.update(to_json(whole));
  write_document(document, out);
}

void write_suite_csv(const SuiteResult& result, std::ostream& out) {
  std::vector<Fields> rows;
  std::ranges::transform(result.kernels, std::back_inserter(rows), fields_of);
  if (!result.budget.empty())
    add_budget(result.budget, rows.emplace_back(Fields{{"name", std::string("total")}}));
  write_csv_rows(rows, out);
}

}  // namespace

void write_suite(const SuiteResult& result, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_suite_table(result, out); break;
    case Format::json: write_suite_json(result, out); break;
    case Format::csv: write_suite_csv(result, out); break;
  }
}

void write_measurements(const SuiteResult& result, std::ostream& out) {
  const std::vector<std::string> columns = split(
      "device source op dtype weight_dtype batch m n k heads kv_heads head_dim q_len kv_len causal "
      "time_us threads strategy hidden intermediate fused function epilogue",
      " ");
  std::vector<Fields> rows;
  for (const KernelResult& kernel : result.kernels) {
    if (!kernel.timing) continue;
    Fields known = identity_of(kernel);
    known.insert(known.end(), {{"device", result.device},
                               {"source", fmt::format("xsim kernels {}", result.isa)},
                               {"time_us", fmt::format("{:.4f}", kernel.timing->median_s * 1e6)}});
    Fields& row = rows.emplace_back();
    for (const std::string& column : columns) {
      const auto found = std::ranges::find(known, column, &Fields::value_type::first);
      row.emplace_back(column, found == known.end() ? FieldValue{} : found->second);
    }
  }
  write_csv_rows(rows, out);
}

}  // namespace xsim::kernels
