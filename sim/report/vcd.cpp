#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ostream>
#include <set>

#include "sim/report/timeline_files.hpp"

namespace xsim {
namespace {

bool is_plain(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

/// Spaces and `$` would end a value or begin a command.
std::string string_value(std::string_view text) {
  std::string value = "s";
  for (const char letter : text) {
    value += is_plain(letter) || std::string_view("_.-:()/").find(letter) != std::string::npos
                 ? std::string(1, letter)
                 : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return value + ' ';
}

class Dump {
 public:
  /// The values by cycle, each formatted as it precedes a variable's identifier in the VCD.
  using Values = std::map<Cycles, std::string>;

  explicit Dump(Cycles start) : start_(start) {}

  void open_scope(const std::string& name) {
    declarations_ += fmt::format("$scope module {} $end\n", identifier(name));
    taken_.emplace_back();
  }
  void close_scope() {
    declarations_ += "$upscope $end\n";
    taken_.pop_back();
  }

  void add(std::string_view type, const std::string& name, Values values,
           const std::string& at_first) {
    const std::string code = fmt::format("v{}", variables_++);
    declarations_ += fmt::format("$var {} {} {} $end\n", type, code, identifier(name));
    values.try_emplace(start_, at_first);
    const std::string* last = nullptr;
    for (const auto& [cycle, value] : values) {
      if (last == nullptr || value != *last) changes_[cycle] += value + code + '\n';
      last = &value;
    }
  }

  void write(const Clock& clock, std::ostream& out) const {
    out << "$version xsim, schema 1 $end\n$timescale 1ps $end\n"
        << declarations_ << "$enddefinitions $end\n";
    for (const auto& [cycle, lines] : changes_) {
      out << '#' << clock.edge(cycle).count() << '\n'
          << (cycle == start_ ? "$dumpvars\n" + lines + "$end\n" : lines);
    }
  }

 private:
  std::string identifier(std::string name) {
    std::erase(name, ']');
    std::ranges::replace_if(name, std::not_fn(is_plain), '_');
    if (name.empty() || name.front() <= '9') name.insert(0, "_");
    while (!taken_.back().insert(name).second) name += '_';
    return name;
  }

  Cycles start_;
  std::string declarations_;
  std::vector<std::set<std::string>> taken_{1};
  Count variables_ = 0;
  std::map<Cycles, std::string> changes_;
};

/// The change in the number of active slices, by cycle.
using Steps = std::map<Cycles, Count>;

void add_activity(const std::string& name, const Steps& steps, bool has_queue, Dump& dump) {
  Dump::Values busy;
  Dump::Values depth;
  Count under_way = 0;
  for (const auto& [cycle, step] : steps) {
    under_way += step;
    busy[cycle] = under_way > 0 ? "1" : "0";
    if (has_queue) depth[cycle] = fmt::format("b{:b} ", under_way);
  }
  dump.add("wire 1", name, std::move(busy), "0");
  if (has_queue) dump.add("integer 32", "queue_depth", std::move(depth), "b0 ");
}

}  // namespace

void write_vcd(const Timeline& timeline, std::ostream& out) {
  std::map<std::string, Dump::Values> scopes;
  std::map<std::pair<Timeline::TrackKind, std::string>, Steps> units;
  Steps coverage;
  Cycles start = timeline.slices.empty() ? 0 : never;
  for (const Timeline::Slice& slice : timeline.slices) {
    start = std::min(start, slice.from);
    const Timeline::Track& track = timeline.tracks[slice.track];
    if (track.kind == Timeline::TrackKind::scopes) {
      Dump::Values& values = scopes[slice.category];
      values[slice.from] = string_value(
          slice.mark.empty() ? slice.name : fmt::format("{} ({})", slice.name, slice.mark));
      values.try_emplace(slice.to, string_value("-"));
      continue;
    }
    Steps& steps =
        track.kind == Timeline::TrackKind::coverage ? coverage : units[{track.kind, track.unit}];
    ++steps[slice.from];
    --steps[slice.to];
  }

  Dump dump(start);
  dump.open_scope(timeline.machine);
  for (auto& [level, values] : scopes)
    dump.add("string 1", level, std::move(values), string_value("-"));
  add_activity("tiles_shown", coverage, false, dump);
  for (const Timeline::Counter& counter : timeline.counters) {
    Dump::Values values;
    for (const auto& [cycle, value] : counter.values)
      values[cycle] = fmt::format("r{:.6g} ", value);
    dump.add("real 64", fmt::format("{} {}", counter.name, counter.unit), std::move(values), "r0 ");
  }
  for (const auto& [unit, steps] : units) {
    dump.open_scope(unit.second);
    add_activity("busy", steps, unit.first == Timeline::TrackKind::transfers, dump);
    dump.close_scope();
  }
  dump.close_scope();
  dump.write(timeline.clock, out);
}

}  // namespace xsim
