#include "sim/studies/crossover/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

std::vector<std::string> sizes_of(const Node& op) {
  std::vector<std::string> sizes;
  const auto kind = std::ranges::find(op_kinds(), kind_of(op), &OpKind::name);
  if (kind == op_kinds().end()) return sizes;
  for (const Parameter& parameter : kind->parameters) {
    if (parameter.domain == dimension().domain) sizes.push_back(parameter.name);
  }
  if (kind->name == "matmul") sizes.emplace_back("size");
  return sizes;
}

std::vector<std::string> op_axes(const Node& workload) {
  std::vector<std::string> names;
  const Node* ops = workload.find("ops");
  if (ops == nullptr) return names;
  for (const Node& op : ops->children) {
    for (const std::string& name : sizes_of(op)) add_once(names, name);
  }
  return names;
}

std::pair<Count, std::string> read_end(const std::string& text) {
  const ValueKind kind = kind_of_value(text);
  if (kind == ValueKind::frequency) return {std::llround(parse_clock(text).hertz() / 1e6), "MHz"};
  if (kind == ValueKind::bytes) return {parse_bytes(text), "B"};
  if (kind == ValueKind::bandwidth) return {std::llround(parse_bandwidth(text) / 1e6), "MB/s"};
  if (kind == ValueKind::cycles) return {Clock().cycles(parse_delay(text)), "cycles"};
  if (kind == ValueKind::time) return {parse_clock("1 GHz").cycles(parse_delay(text)), "ns"};
  return {parse_count(text), ""};
}

void resolve_name(Axis& axis, const Node& workload, bool is_served) {
  const std::vector<std::string> sizes = op_axes(workload);
  const bool is_llm = workload.find("ops") == nullptr;
  if (is_llm && axis.name == "batch") axis.name = "llm.batch";
  if (is_served && axis.name == "llm.batch") axis.name = "concurrency";
  if (is_served && (axis.name == "concurrency" || axis.name == "rate"))
    axis.name = "serving." + axis.name;
  if (is_llm && axis.name == "context") axis.name = "llm.prompt_tokens";
  if (axis.is_bandwidth()) {
    if (axis.unit != "MB/s" || axis.from == 0)
      throw ValueError("write a range of rates, such as bandwidth=500GB/s..4TB/s");
    axis.scope = KeyScope::machine;
    return;
  }
  if (is_llm && axis.name == "kv_len") axis.name = "llm.cached_tokens";
  if (std::ranges::count(sizes, axis.name) > 0) return;
  // Of an op's keys, only its sizes are counts that a range can run through.
  const bool is_dotted = split(axis.name, ".").size() > 1;
  if (is_dotted || axis.name == "clock" || axis.name == "command_window") {
    axis.scope = axis.scope_in(workload);
    if (axis.scope == KeyScope::llm ? is_llm : axis.scope != KeyScope::op) return;
  }
  throw ValueError(fmt::format(
      "unknown axis {}; choose from {}, bandwidth, clock, or any COMPONENT.KEY", quote(axis.name),
      is_llm ? "batch, context, kv_len, any llm.KEY" : fmt::format("{}", fmt::join(sizes, ", "))));
}

void read_range(Axis& axis, const std::string& range) {
  const std::size_t dots = range.find("..");
  if (dots == std::string::npos && !trim(range).empty())
    throw ValueError("this searches a range; write KEY=FROM..TO, such as m=1..4096");
  if (dots == std::string::npos || trim(range.substr(0, dots)).empty() ||
      trim(range.substr(dots + 2)).empty())
    throw ValueError("the range is empty; write KEY=FROM..TO, such as m=1..4096");
  std::string other_unit;
  std::tie(axis.from, axis.unit) = read_end(range.substr(0, dots));
  std::tie(axis.to, other_unit) = read_end(range.substr(dots + 2));
  if (axis.unit != other_unit) throw ValueError("both ends need the same kind of unit");
  if (axis.from > axis.to)
    throw ValueError(fmt::format("the range is reversed; write {}={}..{}", axis.name,
                                 range.substr(dots + 2), range.substr(0, dots)));
}

void check_range(const Axis& axis) {
  if (axis.from > axis.to) throw ValueError("the range is reversed");
  if (axis.from < 0 || axis.to > Count{1} << 40)
    throw ValueError("the range must lie between 0 and 2^40");
}

}  // namespace

bool Axis::is_size_of(const Node& op) const {
  return scope == KeyScope::op && std::ranges::count(sizes_of(op), name) > 0;
}

std::string Axis::shown(Count value) const {
  if (unit == "B") return format_bytes(value);
  if (unit == "ns") return format_seconds(real(value) / 1e9);
  return unit == "MB/s" ? format_si(real(value) * 1e6, "B/s") : text(value);
}

std::string Axis::place(Count value) const {
  const bool is_short = name.starts_with("llm.") || name.starts_with("serving.");
  return name.substr(is_short ? name.find('.') + 1 : 0) + '=' + shown(value);
}

std::vector<Count> Axis::spaced_values(double octaves, Count grain) const {
  const Count first = round_up(from, grain);
  const Count last = to / grain * grain;
  if (first > last) return {from};
  std::set<Count> values{first, last};
  for (auto index = static_cast<Count>(std::log2(real(std::max<Count>(1, first))) / octaves);
       std::exp2(real(index) * octaves) < real(last); ++index) {
    values.insert(std::clamp<Count>(
        std::llround(std::exp2(real(index) * octaves) / real(grain)) * grain, first, last));
  }
  return {values.begin(), values.end()};
}

std::vector<Count> Axis::first_values(Count grain) const {
  constexpr double max_samples = 24;
  const double span = std::log2(real(to / grain * grain + 1) / real(round_up(from, grain) + 1));
  if (is_costly && span > 6) return spaced_values(2 * std::ceil(span / max_samples), grain);
  return spaced_values(span < 3 ? std::max(span, 0.01) / 6 : std::ceil(span / max_samples), grain);
}

bool is_serving_axis(const Axis& axis) {
  return axis.name == "concurrency" || axis.name == "rate" || axis.name.starts_with("serving.");
}

Axis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  Axis axis{{std::string(trim(text.substr(0, equals))), {"--vary " + printable(text)}}};
  located(axis.where, "",
          [&] { read_range(axis, equals == std::string::npos ? "" : text.substr(equals + 1)); });
  return axis;
}

Axis axis_in(const Node& workload, std::optional<Axis> axis, bool is_served) {
  if (!axis)
    axis =
        parse_axis(std::ranges::count(op_axes(workload), "m") > 0 ? "m=1..4096" : "batch=1..256");
  located(axis->where, "", [&] {
    resolve_name(*axis, workload, is_served);
    check_range(*axis);
  });
  return *axis;
}

}  // namespace xsim
