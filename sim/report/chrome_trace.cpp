#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ostream>

#include "sim/report/json.hpp"
#include "sim/report/timeline_files.hpp"

namespace xsim {
namespace {

std::string microseconds(Count nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// Viewers list threads by their numbers: a unit's lanes together, and array[2] before array[10].
std::vector<std::size_t> thread_numbers(const std::vector<Timeline::Track>& tracks) {
  std::vector<std::size_t> order(tracks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    const auto& [kind, unit, lane] = tracks[i];
    return std::tuple(kind, unit.substr(0, unit.rfind('[')), unit.size(), unit, lane);
  });
  std::vector<std::size_t> numbers(tracks.size());
  for (std::size_t i = 0; i < order.size(); ++i) numbers[order[i]] = i + 1;
  return numbers;
}

}  // namespace

void write_chrome_trace(const Timeline& timeline, std::ostream& out) {
  // Perfetto counts nanoseconds. Rounding the ends, not the lengths, keeps the slices nested.
  const auto nanoseconds = [&](Cycles cycle) {
    return (timeline.clock.edge(cycle).count() + 500) / 1000;
  };
  out << R"({"schema":1,"displayTimeUnit":"ns","traceEvents":[)" << '\n'
      << fmt::format(R"({{"ph":"M","pid":1,"name":"process_name","args":{{"name":{}}}}})",
                     json_text(timeline.workload + " on " + timeline.machine));
  const std::vector<std::size_t> threads = thread_numbers(timeline.tracks);
  for (std::size_t i = 0; i < timeline.tracks.size(); ++i) {
    const auto& [kind, unit, lane] = timeline.tracks[i];
    out << ",\n"
        << fmt::format(R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                       threads[i],
                       json_text(kind == Timeline::TrackKind::transfers || lane > 0
                                     ? fmt::format("{} lane {}", unit, lane)
                                     : unit));
  }
  for (const Timeline::Slice& slice : timeline.slices) {
    std::string name = slice.name;
    std::string args = fmt::format(R"("cycles":{})", slice.to - slice.from);
    if (!slice.detail.empty()) args += R"(,"size":)" + json_text(slice.detail);
    if (!slice.mark.empty()) args += fmt::format(R"(,"mark":"{}")", slice.mark);
    if (!slice.mark.empty() && slice.track <= Timeline::coverage_track)
      name += fmt::format(" ({})", slice.mark);
    const Count from = nanoseconds(slice.from);
    out << ",\n"
        << fmt::format(
               R"({{"ph":"X","pid":1,"tid":{},"ts":{},"dur":{},"cat":{},"name":{},"args":{{{}}}}})",
               threads[slice.track], microseconds(from), microseconds(nanoseconds(slice.to) - from),
               json_text(slice.category), json_text(name), args);
  }
  for (const Timeline::Counter& counter : timeline.counters) {
    const std::string name = json_text(counter.name);
    for (const auto& [cycle, value] : counter.values) {
      out << ",\n"
          << fmt::format(R"({{"ph":"C","pid":1,"ts":{},"name":{},"args":{{"{}":{:.6g}}}}})",
                         microseconds(nanoseconds(cycle)), name, counter.unit, value);
    }
  }
  out << "\n]}\n";
}

}  // namespace xsim
