#include "sim/studies/probe/probe_report.hpp"

#include <fmt/core.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim::probe {
namespace {

std::pair<std::string, Count> name_and_size(const Findings& found, std::size_t level) {
  if (level == found.host.caches.size()) return {"dram", found.host.memory_bytes};
  return {fmt::format("l{}", level + 1), found.host.caches[level].bytes};
}

FieldValue if_measured(double value) { return value > 0 ? FieldValue(value) : FieldValue(); }

Fields fields_of(const Findings& found) {
  Fields fields{{"device", found.host.model},
                {"isa", found.isa},
                {"cores", found.host.cores},
                {"clock_ghz", found.clock_hz / 1e9},
                {"fmas_per_cycle", found.fmas_per_s / found.clock_hz},
                {"fma_latency_cycles", found.fma_latency_s * found.clock_hz},
                {"core_gflop_s.fp32", found.fp32_flops / 1e9},
                {"core_gflop_s.bf16", if_measured(found.bf16_flops / 1e9)},
                {"core_gflop_s.int8", found.int8_flops / 1e9},
                {"call_s", found.call_s},
                {"fork_s", if_measured(found.fork_s)},
                {"library_s", found.library_s ? FieldValue(*found.library_s) : FieldValue()},
                {"noisy", found.is_noisy}};
  for (std::size_t i = 0; i < found.levels.size(); ++i) {
    const auto [name, bytes] = name_and_size(found, i);
    const Level& level = found.levels[i];
    fields.insert(fields.end(), {{name + ".bytes", bytes},
                                 {name + ".latency_ns", level.latency_s * 1e9},
                                 {name + ".core_bandwidth_gb_s", level.core_bandwidth / 1e9},
                                 {name + ".bandwidth_gb_s", level.total_bandwidth / 1e9}});
  }
  return fields;
}

void write_summary(const Findings& found, std::ostream& out) {
  out << fmt::format("{}: {} x {} at {}\n", printable(found.host.model), found.host.cores,
                     found.isa, format_si(found.clock_hz, "Hz"));
  std::vector<std::string> rates{format_si(found.fp32_flops, "FLOP/s") + " in fp32"};
  if (found.bf16_flops > 0) rates.push_back(format_si(found.bf16_flops, "FLOP/s") + " in bf16");
  rates.push_back(format_si(found.int8_flops, "OP/s") + " in int8");
  write_wrapped("One core: ", rates, out);
  std::vector<std::string> costs{"a call " + format_seconds(found.call_s)};
  if (found.fork_s > 0) costs.push_back("a fork and join " + format_seconds(found.fork_s));
  if (found.library_s) costs.push_back("oneDNN " + format_seconds(*found.library_s) + " more");
  write_wrapped("Costs: ", costs, out);

  std::vector<TextRow> rows{{"level", "size", "latency", "one core reads", "all cores read"}};
  for (std::size_t i = 0; i < found.levels.size(); ++i) {
    const auto [name, bytes] = name_and_size(found, i);
    const Level& level = found.levels[i];
    rows.push_back({name, format_bytes(bytes), format_seconds(level.latency_s),
                    format_si(level.core_bandwidth, "B/s"),
                    format_si(level.total_bandwidth, "B/s")});
  }
  write_columns(rows, "lrrrr", out << '\n');
}

}  // namespace

void write_findings(const Findings& findings, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_summary(findings, out); break;
    case Format::json: write_document(to_json(fields_of(findings)), out); break;
    case Format::csv: write_csv_rows({fields_of(findings)}, out); break;
  }
}

}  // namespace xsim::probe
