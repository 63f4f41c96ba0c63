#include "sim/studies/compare/compare_report.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

using Results = std::vector<RunResult>;

/// The fastest machine by `figures_of`, and then those that `fast` cannot tell from it.
template <class FiguresOf>
std::vector<std::string> leaders(const Results& results, const FiguresOf& figures_of) {
  const RunResult& best = *std::ranges::min_element(
      results, {}, [&](const RunResult& result) { return figures_of(result).time_s; });
  const Figures fastest = figures_of(best);
  std::vector<std::string> names{best.machine};
  for (const RunResult& result : results) {
    const Figures own = figures_of(result);
    if (&result != &best && is_tie(own.time_s, own.margin_s, fastest.time_s, fastest.margin_s))
      names.push_back(result.machine);
  }
  return names;
}

Figures total_of(const RunResult& result) { return result.total; }

void write_side_by_side(const Results& results, bool all_ops, std::ostream& out) {
  const RunResult& first = results.front();
  std::vector<TextRow> rows;
  const auto add = [&](const std::string& name, const auto& cell_of) -> TextRow& {
    TextRow& row = rows.emplace_back(TextRow{name});
    for (const RunResult& result : results) row.push_back(cell_of(result));
    return row;
  };
  const auto add_times = [&](const std::string& name, const auto& figures_of) {
    const std::vector<std::string> best = leaders(results, figures_of);
    add(name, [&](const RunResult& result) {
      return format_seconds(figures_of(result).time_s);
    }).push_back(fmt::format("{}{}", best.size() > 1 ? "tie: " : "", fmt::join(best, ", ")));
  };
  add("op", [](const RunResult& result) { return result.machine; }).emplace_back("fastest");
  // An op is worth a line if it matters on any of the machines.
  std::vector<double> weights(first.ops.size());
  for (const RunResult& result : results) {
    for (std::size_t i = 0; i < weights.size(); ++i)
      weights[i] = std::max(weights[i], result.ops[i].figures.time_s / result.total.time_s);
  }
  const std::vector<std::size_t> shown = ops_to_show(weights, all_ops);
  for (const std::size_t i : shown)
    add_times(first.ops[i].name, [i](const RunResult& result) { return result.ops[i].figures; });
  if (shown.size() < weights.size()) {
    add_times(fmt::format("{} more (--all-ops)", weights.size() - shown.size()),
              [&](const RunResult& result) {
                Figures hidden;
                for (std::size_t i = 0; i < result.ops.size(); ++i) {
                  if (std::ranges::binary_search(shown, i)) continue;
                  hidden.time_s += result.ops[i].figures.time_s;
                  hidden.margin_s += result.ops[i].figures.margin_s;
                }
                return hidden;
              });
  }
  add_times("total", total_of);
  if (std::ranges::any_of(results, [](const RunResult& run) { return run.total.margin_s > 0; }))
    add("±", [](const RunResult& run) {
      return format_percent(share(run.total.margin_s, run.total.time_s));
    });
  rows.emplace_back();
  add("speed-up", [&](const RunResult& result) {
    return format_plain(first.total.time_s / result.total.time_s) + 'x';
  });
  add("compute",
      [](const RunResult& result) { return format_percent(result.total.utilization()); });
  add("DRAM",
      [](const RunResult& result) { return format_percent(result.total.bandwidth_utilization()); });
  add("bottleneck",
      [](const RunResult& result) { return name_in(bottleneck_names, result.total.bottleneck); });
  add("energy", [](const RunResult& result) { return format_measure(result.total.energy_j, "J"); });
  if (first.llm) {
    add("first token", [](const RunResult& result) { return format_seconds(result.llm->ttft_s); });
    add("tokens/s", [](const RunResult& result) {
      return format_plain(result.llm->tokens_per_s) + (result.llm->fits ? "" : " (no fit)");
    });
  }
  const std::vector<std::string> best = leaders(results, total_of);
  out << fmt::format("{}: {} {}\n\n", printable(first.workload),
                     printable(fmt::format("{}", fmt::join(best, " and "))),
                     best.size() > 1 ? "tie for fastest" : "is fastest");
  write_columns(rows, 'l' + std::string(results.size(), 'r') + 'l', out);
  const auto is_sampled_leader = [&](const RunResult& result) {
    return result.total.margin_s > 0 && std::ranges::count(best, result.machine) > 0;
  };
  if (best.size() > 1 && std::ranges::any_of(results, is_sampled_leader))
    out << "A tie is within the sampling error; --fidelity exact settles it.\n";
  for (const RunResult& result : results) {
    for (const std::string& note : result.notes)
      out << fmt::format("{}: {}\n", printable(result.machine), note);
  }
}

}  // namespace

void write_comparison(const Results& results, Format format, bool all_ops, std::ostream& out) {
  if (format == Format::table) return write_side_by_side(results, all_ops, out);
  const std::vector<std::string> best = leaders(results, total_of);
  Json document{{"workload", results.front().workload},
                {"fastest", best.front()},
                {"tied", std::vector(best.begin() + 1, best.end())}};
  std::vector<Fields> rows;
  for (const RunResult& result : results) {
    Json run = to_json(result);
    run["speedup"] = results.front().total.time_s / result.total.time_s;
    document["machines"].push_back(run);
    for (Fields& row : csv_rows(result)) {
      row.emplace(row.begin(), "machine", result.machine);
      rows.push_back(std::move(row));
    }
  }
  if (format == Format::json) return write_document(document, out);
  write_csv_rows(rows, out);
}

}  // namespace xsim
