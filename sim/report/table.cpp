#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/budget_report.hpp"
#include "sim/report/report.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

TextRow figure_row(const std::string& name, const std::string& count, const Figures& figures) {
  return {name,
          count,
          format_seconds(figures.time_s),
          format_percent(share(figures.margin_s, figures.time_s)),
          format_seconds(figures.roofline_time_s),
          format_plain(figures.arithmetic_intensity()),
          format_plain(figures.flops_per_second() / 1e12),
          format_percent(figures.utilization()),
          format_percent(figures.bandwidth_utilization()),
          format_percent(1 - share(real(figures.cycles.compute()), real(figures.cycles.total()))),
          name_in(bottleneck_names, figures.bottleneck)};
}

/// The host's work for a model's step gets a line of its own, before the op that waits for it.
std::vector<OpResult> ops_with_host_steps(const RunResult& result) {
  std::vector<OpResult> ops;
  for (OpResult op : result.ops) {
    if (op.host_step_s > 0) {
      Figures step{.time_s = op.host_step_s, .cycles = {}, .bottleneck = Bottleneck::overhead};
      step.cycles[Cause::launch] =
          std::llround(real(op.figures.cycles.total()) * op.host_step_s / op.figures.time_s);
      const std::string name = op.phase_name.empty() ? "host_step" : op.phase_name + ".host_step";
      ops.push_back({name, "", op.count, {}, step});
      op.figures.time_s -= step.time_s;
      op.figures.cycles.add(step.cycles, -1);
    }
    ops.push_back(std::move(op));
  }
  return ops;
}

void write_ops(const RunResult& result, bool all_ops, std::ostream& out) {
  const std::vector<OpResult> ops = ops_with_host_steps(result);
  std::vector<double> times;
  times.reserve(ops.size());
  for (const OpResult& op : ops) times.push_back(op.figures.time_s);
  const std::vector<std::size_t> shown = ops_to_show(times, all_ops);
  for (const std::size_t i : shown) times[i] = 0;
  const double hidden_s = std::accumulate(times.begin(), times.end(), 0.0);
  std::vector<TextRow> rows{{"op", "runs", "time", "±", "roofline", "flop/B", "TFLOP/s", "compute",
                             "DRAM", "stalled", "bottleneck"}};
  for (const std::size_t i : shown)
    rows.push_back(figure_row(ops[i].name, std::to_string(ops[i].count), ops[i].figures));
  if (shown.size() < ops.size()) {
    rows.push_back({fmt::format("{} more (--all-ops)", ops.size() - shown.size()), "",
                    format_seconds(hidden_s)});
  }
  if (ops.size() > 1) rows.push_back(figure_row("total", "", result.total));
  if (result.total.margin_s > 0) return write_columns(rows, "lrrrrrrrrrl", out);
  constexpr std::size_t margin_column = 3;
  for (TextRow& row : rows) {
    if (row.size() > margin_column) row.erase(row.begin() + margin_column);
  }
  write_columns(rows, "lrrrrrrrrl", out);
}

template <class Names, class Amount>
std::string shares(const Names& names, double whole, Amount amount) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (amount(i) > 0)
      parts.push_back(fmt::format("{} {}", format_percent(amount(i) / whole), names.at(i)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void add_op_summary(const RunResult& result, std::vector<TextRow>& lines) {
  const Figures& total = result.total;
  lines.push_back(
      {"work", fmt::format("{} on {}; mean compute utilisation of the ops {}",
                           format_si(real(total.flops), "FLOP"), format_si(real(total.bytes), "B"),
                           format_percent(result.mean_utilization()))});
  lines.push_back({"cycles", shares(cause_names, real(total.cycles.total()), [&](std::size_t i) {
                     return real(total.cycles.spent.at(i));
                   })});
  lines.push_back({"bound by", shares(bottleneck_names, total.time_s + result.overlapped_s,
                                      [&](std::size_t i) {
                                        return result.time_bound_by(static_cast<Bottleneck>(i));
                                      }) +
                                   "; mostly " + printable(result.limited_by())});
}

std::string memory_summary(const RunResult& result) {
  std::string text = fmt::format("{} read from DRAM, {} written",
                                 format_si(real(result.total.dram_read_bytes), "B"),
                                 format_si(real(result.total.dram_write_bytes), "B"));
  for (const ComponentResult& component : result.components) {
    for (auto [name, value] : component.ratios) {
      std::ranges::replace(name, '_', ' ');
      text += fmt::format("; {} {} {}", component.name, name, format_percent(value));
    }
  }
  return text;
}

void add_busiest_links(const RunResult& result, std::vector<TextRow>& lines) {
  for (const ComponentResult& component : result.components) {
    const auto is_taken = [](const auto& counter) {
      return counter.first == "busiest_link_cycles" && counter.second > 0;
    };
    if (std::ranges::any_of(component.counters, is_taken))
      lines.push_back(
          {"network", fmt::format("the busiest link of {} is {} loaded", printable(component.name),
                                  format_percent(component.load))});
  }
}

std::string energy_summary(const RunResult& result) {
  const Figures& total = result.total;
  std::string text =
      fmt::format("{}{} at {}", result.fidelity == Fidelity::roofline ? "at least " : "",
                  format_measure(total.energy_j, "J"), format_measure(total.power_w(), "W"));
  if (result.llm) text += ", " + format_measure(result.llm->joules_per_token, "J") + " a token";
  text += fmt::format("; {} mm²", format_plain(result.area_mm2));
  std::vector<ComponentResult> parts = result.components;
  std::ranges::stable_sort(parts, std::greater(), &ComponentResult::energy_j);
  parts.resize(parts.size() > 1 ? std::min<std::size_t>(3, parts.size()) : 0);
  for (const ComponentResult& part : parts)
    text += fmt::format("{} {} {}", &part == parts.data() ? ';' : ',', part.name,
                        format_percent(share(part.energy_j, total.energy_j)));
  return text;
}

std::string time_with_margin(double time_s, double margin_s) {
  return format_seconds(time_s) + (margin_s > 0 ? " ± " + format_percent(margin_s / time_s) : "");
}

std::string llm_summary(const LlmResult& llm) {
  const std::string per_token =
      llm.tpot_s ? ", then " + time_with_margin(*llm.tpot_s, llm.tpot_margin_s) + " a token" : "";
  return fmt::format("{} to the first{}; {} tokens/s in all",
                     time_with_margin(llm.ttft_s, llm.ttft_margin_s), per_token,
                     format_plain(llm.tokens_per_s));
}

/// A line for each pair of dtypes that some matrices have, if they do not all have the same.
void add_weight_lines(const LlmResult& llm, std::vector<TextRow>& lines) {
  struct Parts {
    Count bytes = 0;
    std::vector<std::string> names{};
  };
  std::map<std::string, Parts> by_dtype;
  for (const WeightPart& part : llm.weights) {
    if (part.layers == 0) continue;
    Parts& parts =
        by_dtype[part.dtype + (part.input_dtype != part.dtype ? " by " + part.input_dtype : "")];
    const bool differs_by_layer = std::ranges::count(llm.weights, part.part, &WeightPart::part) > 1;
    parts.bytes += part.bytes;
    parts.names.push_back(differs_by_layer ? fmt::format("{} (in {})", part.part, part.layers)
                                           : part.part);
  }
  if (by_dtype.size() == 1) return;
  for (const auto& [dtype, parts] : by_dtype)
    lines.push_back({"weights", fmt::format("{} in {}: {}", format_si(real(parts.bytes), "B"),
                                            dtype, fmt::join(parts.names, ", "))});
}

std::string request_summary(const RequestResult& replay, const Figures& total) {
  std::string text = fmt::format("{} at {}", format_count(replay.requests),
                                 format_si(share(real(replay.bytes), total.time_s), "B/s"));
  if (replay.mean_read_latency_ns)
    text += ", mean read latency " + format_seconds(*replay.mean_read_latency_ns * 1e-9);
  return text;
}

void write_counters(const RunResult& result, std::ostream& out) {
  for (const ComponentResult& component : result.components) {
    std::vector<std::string> items;
    for (const auto& [name, value] : component.counters) {
      if (value != 0) items.push_back(name + ' ' + format_count(value));
    }
    write_wrapped(fmt::format("{:8}  ", printable(component.name)), items, out);
  }
}

}  // namespace

void write_table(const RunResult& result, bool all_ops, std::ostream& out) {
  const Figures& total = result.total;
  std::string fidelity(name_in(fidelity_names, result.fidelity));
  if (result.fidelity == Fidelity::fast)
    fidelity += ", " + format_percent(total.simulated_fraction()) + " simulated";
  out << fmt::format(
      "{} on {}: {}, {} cycles ({})\n\n", printable(result.workload),
      (result.chips > 1 ? std::to_string(result.chips) + " x " : "") + printable(result.machine),
      time_with_margin(total.time_s, total.margin_s), format_count(total.cycles.total()), fidelity);
  std::vector<TextRow> lines;
  if (!result.ops.empty()) {
    write_ops(result, all_ops, out);
    out << '\n';
    add_op_summary(result, lines);
  }
  if (result.replay) lines.push_back({"requests", request_summary(*result.replay, total)});
  lines.push_back({"memory", memory_summary(result)});
  add_busiest_links(result, lines);
  lines.push_back({"energy", energy_summary(result)});
  if (result.overlapped_s > 0)
    lines.push_back({"overlap", format_seconds(result.overlapped_s) +
                                    " of the ops' time ran beside other ops"});
  if (result.llm) lines.push_back({"tokens", llm_summary(*result.llm)});
  if (result.llm) add_weight_lines(*result.llm, lines);
  for (const OpResult& op : result.ops) {
    if (!op.throttled_hz || (&op != result.ops.data() && (&op - 1)->phase == op.phase)) continue;
    const char* when = !result.llm ? "" : op.phase == 0 ? " in the prefill" : " in decoding";
    lines.push_back({"clock", fmt::format("{}{}, at the power limit",
                                          format_si(*op.throttled_hz, "Hz"), when)});
  }
  for (const std::string& note : result.notes) lines.push_back({"note", note});
  write_columns(lines, "ll", out);
  if (result.ops.empty()) write_counters(result, out);
  write_budgets(budgets_of(result), out);
}

}  // namespace xsim
