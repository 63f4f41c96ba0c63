#include "sim/studies/serve/serving_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/errors.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

struct NamedTimes {
  const char* key;
  const char* label;
  serving::Distribution serving::Summary::*times;
};
constexpr std::array<NamedTimes, 4> named_times{
    {{"ttft_s", "first token (TTFT)", &serving::Summary::ttft},
     {"tpot_s", "each later token (TPOT)", &serving::Summary::tpot},
     {"itl_s", "between tokens (ITL)", &serving::Summary::itl},
     {"latency_s", "whole request", &serving::Summary::latency}}};
constexpr std::array shown_percentiles{50, 90, 95, 99};

template <class Value>
FieldValue value_if(bool is_known, Value value) {
  return is_known ? FieldValue(value) : FieldValue();
}

double output_rate(const ServingRun& run) {
  return share(real(run.summary.output_tokens), run.summary.duration_s);
}

double million_tokens_cost(const ServingRun& run) {
  return share(1e6 * run.chip_hour_price.value_or(0) * real(run.chips), 3600 * output_rate(run));
}

double share_within_limits(const ServingRun& run) {
  return share(real(run.summary.within_limits), real(std::ssize(run.log.sequences)));
}

ErrorSummary errors_of_steps(const ServingRun& run) {
  std::vector<double> errors;
  errors.reserve(run.checked_steps.size());
  for (const CheckedStep& step : run.checked_steps)
    errors.push_back(error_pct(step.used_s, step.whole_s));
  return summarise(errors);
}

Json percentiles_json(const ServingRun& run) {
  Json curves = Json::object();
  for (const auto& [key, label, member] : named_times) {
    const serving::Distribution& times = run.summary.*member;
    Json& curve = curves[key] = Json::array();
    for (int percent = 0; percent <= 100 && !times.empty(); ++percent)
      curve.push_back(times.quantile(percent / 100.0));
  }
  return curves;
}

Json usage_json(const ServingRun& run) {
  Json series{{"interval_s", run.log.usage.interval_s()}};
  for (const serving::Usage& usage : run.log.usage.means()) {
    series["waiting"].push_back(usage.waiting);
    series["running"].push_back(usage.running);
    series["kv_use"].push_back(share(usage.blocks, real(run.all_blocks)));
  }
  return series;
}

void write_serving_json(const ServingRun& run, std::ostream& out) {
  Json document{{"machine", run.machine},
                {"workload", run.workload},
                {"fidelity", name_in(fidelity_names, run.fidelity)},
                {"engine", run.engine},
                {"serving", to_json(serving_fields(run))},
                {"notes", run.notes},
                {"warnings", run.warnings}};
  for (const auto& [shape, used_s, whole_s] : run.checked_steps) {
    document["checked_steps"].push_back({{"decodes", shape.decodes.size()},
                                         {"prompts", shape.chunks.size()},
                                         {"prompt_tokens", shape.prompt_tokens()},
                                         {"used_s", used_s},
                                         {"whole_s", whole_s}});
  }
  document["percentiles"] = percentiles_json(run);
  document["over_time"] = usage_json(run);
  write_document(document, out);
}

Fields request_fields(const serving::Sequence& sequence, Count number) {
  const bool ran = !sequence.is_rejected;
  return {{"request", number},
          {"status", std::string(ran ? "completed" : "rejected")},
          {"arrival_s", sequence.arrival_s},
          {"input_tokens", sequence.request->input_tokens},
          {"output_tokens", sequence.request->output_tokens},
          {"scheduled_s", value_if(ran, sequence.scheduled_s)},
          {"first_token_s", value_if(ran, sequence.first_token_s)},
          {"last_token_s", value_if(ran, sequence.last_token_s)},
          {"ttft_s", value_if(ran, sequence.ttft_s())},
          {"tpot_s", sequence.made > 1 ? FieldValue(sequence.tpot_s()) : FieldValue()},
          {"latency_s", value_if(ran, sequence.latency_s())},
          {"cached_tokens", sequence.reused_tokens},
          {"preemptions", sequence.preemptions},
          {"worker", value_if(ran, sequence.worker)}};
}

/// Row by row, since there may be millions.
void write_requests(const ServingRun& run, std::ostream& out) {
  std::vector<FieldValue> line;
  for (auto& field : request_fields(run.log.sequences.front(), 0)) line.emplace_back(field.first);
  write_csv_line(line, out);
  for (Count number = 0; const serving::Sequence& sequence : run.log.sequences) {
    std::ranges::transform(request_fields(sequence, number++), line.begin(),
                           &Fields::value_type::second);
    write_csv_line(line, out);
  }
}

std::vector<TextRow> latency_rows(const serving::Summary& summary) {
  std::vector<TextRow> rows{{"", "mean"}};
  for (const int percent : shown_percentiles) rows[0].push_back(fmt::format("p{}", percent));
  for (const auto& [key, label, member] : named_times) {
    const serving::Distribution& times = summary.*member;
    if (times.empty()) continue;
    TextRow& row = rows.emplace_back(TextRow{label, format_seconds(times.mean())});
    for (const int percent : shown_percentiles)
      row.push_back(format_seconds(times.quantile(percent / 100.0)));
  }
  return rows;
}

std::vector<TextRow> figure_rows(const ServingRun& run) {
  const serving::Summary& summary = run.summary;
  const serving::UsageSeries& usage = run.log.usage;
  std::vector<TextRow> rows{
      {"throughput", fmt::format("{} requests/s, {} output tokens/s, {} on each chip",
                                 format_plain(real(summary.completed) / summary.duration_s),
                                 format_plain(output_rate(run)),
                                 format_plain(output_rate(run) / real(run.chips)))}};
  if (run.limits.ttft_s || run.limits.tpot_s)
    rows.push_back(
        {"within limits", format_percent(share_within_limits(run)) + " of the requests"});
  rows.push_back({"requests", fmt::format("{} running and {} waiting on average; at most {} and {}",
                                          format_plain(usage.mean().running),
                                          format_plain(usage.mean().waiting), usage.peak().running,
                                          usage.peak().waiting)});
  rows.push_back(
      {"KV cache",
       fmt::format("{}at most {} used, {} preemptions, {} of the prompts found cached",
                   run.kv_tokens > 0 ? format_count(run.kv_tokens) + " tokens a rank, " : "",
                   format_percent(usage.peak().blocks / real(run.all_blocks)),
                   format_count(summary.preemptions),
                   format_percent(real(summary.reused_tokens) / real(summary.input_tokens)))});
  rows.push_back(
      {"a million tokens",
       format_measure(1e6 * run.energy_j / real(summary.output_tokens), "J") +
           (run.chip_hour_price ? fmt::format(", at a cost of {:.3g}", million_tokens_cost(run))
                                : "; for the cost, set chip_hour_price")});
  if (const ErrorSummary errors = errors_of_steps(run); errors.rows > 0)
    rows.push_back(
        {"step costs", fmt::format("{:.1f}% from {} whole steps at the median, {:.1f}% at "
                                   "worst",
                                   errors.median_pct, errors.rows, errors.worst_pct)});
  for (const std::string& note : run.notes) rows.push_back({"note", note});
  return rows;
}

void write_serving_table(const ServingRun& run, std::ostream& out) {
  const serving::Summary& summary = run.summary;
  out << fmt::format(
      "{} on {} x {}, engine {}: {} of {} requests in {}{}\n", printable(run.workload), run.chips,
      printable(run.machine), printable(run.engine), format_count(summary.completed),
      format_count(std::ssize(run.log.sequences)), format_seconds(summary.duration_s),
      summary.queue_growth ? ", OVERLOADED" : "");
  if (summary.completed == 0) return;
  write_columns(latency_rows(summary), "lrrrrr", out << '\n');
  write_columns(figure_rows(run), "ll", out << '\n');
}

}  // namespace

Fields serving_fields(const ServingRun& run) {
  const serving::Summary& summary = run.summary;
  Fields fields;
  for (const auto& [key, label, member] : named_times) {
    const serving::Distribution& times = summary.*member;
    fields.emplace_back(fmt::format("{}.mean", key), value_if(!times.empty(), times.mean()));
    for (const int percent : shown_percentiles)
      fields.emplace_back(fmt::format("{}.p{}", key, percent),
                          times.empty() ? FieldValue() : times.quantile(percent / 100.0));
  }
  const bool has_run = summary.completed > 0;
  const Fields others{
      {"completed", summary.completed},
      {"rejected", summary.rejected},
      {"overloaded", summary.queue_growth.has_value()},
      {"within_limits", value_if(run.limits.ttft_s || run.limits.tpot_s, share_within_limits(run))},
      {"duration_s", summary.duration_s},
      {"requests_per_s", share(real(summary.completed), summary.duration_s)},
      {"output_tokens_per_s", output_rate(run)},
      {"output_tokens_per_s_per_chip", output_rate(run) / real(run.chips)},
      {"input_tokens", summary.input_tokens},
      {"output_tokens", summary.output_tokens},
      {"chips", run.chips},
      {"steps", run.log.steps},
      {"mean_batch", share(real(run.log.slots), real(run.log.steps))},
      {"mean_waiting", run.log.usage.mean().waiting},
      {"mean_running", run.log.usage.mean().running},
      {"kv_tokens", value_if(run.kv_tokens > 0, run.kv_tokens)},
      {"peak_kv_use", share(run.log.usage.peak().blocks, real(run.all_blocks))},
      {"preemptions", summary.preemptions},
      {"prefix_hit_rate", share(real(summary.reused_tokens), real(summary.input_tokens))},
      {"energy_j", run.energy_j},
      {"joules_per_token", value_if(has_run, share(run.energy_j, real(summary.output_tokens)))},
      {"cost_per_million_tokens",
       value_if(has_run && run.chip_hour_price, million_tokens_cost(run))}};
  fields.insert(fields.end(), others.begin(), others.end());
  return fields;
}

void write_serving(const ServingRun& run, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_serving_table(run, out); break;
    case Format::json: write_serving_json(run, out); break;
    case Format::csv: write_requests(run, out); break;
  }
}

}  // namespace xsim
