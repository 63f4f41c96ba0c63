#include "sim/runtime/timeline/scope_slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace xsim {
namespace {

Timeline::Slice slice_of(const Span& span, const Interval& window) {
  constexpr std::array categories{"phase", "loop", "turn", "op", "launch", "host"};
  const auto [from, to] = span.time.within(window);
  if (span.scope == nullptr) {
    return {Timeline::scope_track,
            from,
            to,
            "left out",
            fmt::format("{} more", span.iterations),
            "left out"};
  }
  const Scope& scope = *span.scope;
  Timeline::Slice slice{Timeline::scope_track, from, to,
                        categories.at(static_cast<std::size_t>(scope.kind)), scope.name};
  if (scope.kind == Scope::Kind::iteration) {
    slice.category = scope.name;
    slice.name += fmt::format(" {}", span.iteration);
    if (span.iterations > 1)
      slice.name += fmt::format("..{}", span.iteration + span.iterations - 1);
  }
  slice.mark = span.is_fast_forwarded  ? "fast-forwarded"
               : scope.is_reused       ? "reused"
               : scope.is_extrapolated ? "extrapolated"
                                       : "";
  return slice;
}

/// Merges the spans that exceed `room` into a last span without a scope.
void shorten(std::vector<Span>& spans, Count room) {
  Span rest{nullptr, {spans[room - 1].time.from, spans.back().time.to}, false, 0, 0, 0, false};
  for (; std::ssize(spans) >= room; spans.pop_back()) {
    rest.iterations += spans.back().iterations;
    rest.memory_bytes += spans.back().memory_bytes;
  }
  spans.push_back(rest);
}

}  // namespace

bool draw_scopes(const Span& whole, const Interval& window, bool unfolds, Count events,
                 const std::string& memory, Timeline& timeline) {
  if (!whole.time.overlaps(window)) return true;
  // A span may need a value of the counter too, which has one more at its end.
  Count room = (events - 1) / 2;
  bool is_whole = true;
  Timeline::Counter bandwidth{memory + " mean bandwidth", "GB/s"};
  for (std::deque<Span> queue{whole}; !queue.empty(); queue.pop_front()) {
    const Span& parent = queue.front();
    std::vector<Span> spans = spans_in(parent, window, unfolds);
    if (std::ssize(spans) > room) {
      is_whole = false;
      if (room > 1) {
        shorten(spans, room);
      } else {
        spans.clear();
      }
    }
    if (spans.empty()) {
      const double time_s = timeline.clock.seconds(parent.time.to - parent.time.from);
      bandwidth.values.emplace_back(parent.time.within(window).from,
                                    parent.memory_bytes / time_s / 1e9);
    }
    room -= std::ssize(spans);
    for (const Span& span : spans) {
      timeline.slices.push_back(slice_of(span, window));
      queue.push_back(span);
    }
  }
  bandwidth.values.emplace_back(whole.time.within(window).to, 0);
  std::ranges::sort(bandwidth.values);
  timeline.counters.push_back(std::move(bandwidth));
  return is_whole;
}

}  // namespace xsim
