#include "sim/runtime/timeline/tile_drawer.hpp"

#include <algorithm>

namespace xsim {

TileDrawer::TileDrawer(const Machine& machine, Timeline& timeline)
    : timeline_(&timeline), levels_(machine.memory_path().size()) {
  for (const Component* level : machine.memory_path())
    timeline.counters.push_back({level->name + " bandwidth", "GB/s"});
  timeline.counters.push_back({"queue depth", "transfers"});
}

bool TileDrawer::draw(TileCapture& capture, Count events, std::string_view mark) {
  Interval& covered = capture.covered;
  if (covered.from >= covered.to) return true;
  const Count end = timeline_->events() + events;
  const Count for_counters = events / 4;
  std::ranges::stable_sort(capture.tiles, {}, [](const auto& tile) { return tile.time.from; });
  const std::size_t first = timeline_->slices.size();
  for (TileCapture::Tile& tile : capture.tiles) {
    const Interval time = tile.time.within(covered);
    if (time.from >= time.to) continue;
    // A tile may need a new track, and the coverage needs a slice.
    if (timeline_->events() + 3 > end - for_counters) {
      covered.to = time.from;
      capture.is_cut = true;
      break;
    }
    timeline_->slices.push_back({track_for(tile, time), time.from, time.to, "tile",
                                 std::move(tile.name), mark, std::move(tile.detail)});
  }
  // Where more tiles begin at once than there is room for, some are better than none.
  if (covered.from == covered.to && timeline_->slices.size() > first)
    covered.to = timeline_->slices[first].to;
  if (covered.from == covered.to) return false;
  timeline_->slices.push_back({Timeline::coverage_track, covered.from, covered.to, "tiles",
                               capture.is_cut ? "the first tiles" : "tiles", mark});
  draw_counters(capture, std::min(end - timeline_->events(),
                                  std::max<Count>(for_counters / 64, std::ssize(capture.tiles)) +
                                      2 * static_cast<Count>(levels_ + 1)));
  return !capture.is_cut;
}

std::size_t TileDrawer::track_for(const TileCapture::Tile& tile, const Interval& time) {
  std::vector<Lane>& lanes = lanes_[tile.unit];
  auto lane =
      std::ranges::find_if(lanes, [&](const Lane& each) { return each.free_at <= time.from; });
  if (lane == lanes.end()) {
    using enum Timeline::TrackKind;
    timeline_->tracks.push_back({tile.is_transfer ? transfers : compute, tile.unit, lanes.size()});
    lane = lanes.insert(lanes.end(), {timeline_->tracks.size() - 1});
  }
  lane->free_at = time.to;
  return lane->track;
}

/// Each value is the mean up to the next one, so that dropping values loses no bytes.
void TileDrawer::draw_counters(const TileCapture& capture, Count events) {
  const Interval& covered = capture.covered;
  const std::vector<TileCapture::Reading>& readings = capture.readings;
  const Count steps = std::min<Count>(
      std::ssize(readings) - 1,
      std::ranges::count_if(readings, [&](const auto& each) { return each.cycle < covered.to; }));
  const Count values = std::min(steps, events / static_cast<Count>(levels_ + 1) - 1);
  if (values < 1) return;
  const auto set = [&](std::size_t counter, Cycles cycle, double value) {
    auto& series = timeline_->counters[counter].values;
    if (!series.empty() && series.back().first == cycle) series.pop_back();
    series.emplace_back(cycle, value);
  };
  std::vector<Interval> queued;
  auto next = capture.tiles.begin();
  for (Count i = 0; i < values; ++i) {
    const TileCapture::Reading& before = readings[i * steps / values];
    const TileCapture::Reading& after = readings[(i + 1) * steps / values];
    const Interval time = covered.within({before.cycle, after.cycle});
    const double time_s = timeline_->clock.seconds(after.cycle - before.cycle);
    for (std::size_t level = 0; level < levels_; ++level)
      set(level, time.from, real(after.bytes[level] - before.bytes[level]) / time_s / 1e9);
    for (; next != capture.tiles.end() && next->time.from < time.to; ++next) {
      if (next->is_transfer) queued.push_back(next->time);
    }
    std::erase_if(queued, [&](const Interval& each) { return each.to <= time.from; });
    Cycles waited = 0;
    for (const Interval& each : queued) waited += each.within(time).to - each.within(time).from;
    set(levels_, time.from, real(waited) / real(time.to - time.from));
  }
  for (std::size_t counter = 0; counter <= levels_; ++counter) set(counter, covered.to, 0);
}

}  // namespace xsim
