#pragma once

#include <map>

#include "sim/base/timeline.hpp"
#include "sim/runtime/timeline/tile_capture.hpp"

namespace xsim {

/// Puts captures, in the order of time, on a timeline's tracks and counters.
class TileDrawer {
 public:
  TileDrawer(const Machine& machine, Timeline& timeline);

  /// Adds at most `events` events. Returns false if some tiles were left out.
  bool draw(TileCapture& capture, Count events, std::string_view mark);

 private:
  struct Lane {
    std::size_t track = 0;
    Cycles free_at = 0;
  };

  std::size_t track_for(const TileCapture::Tile& tile, const Interval& time);
  void draw_counters(const TileCapture& capture, Count events);

  Timeline* timeline_;
  std::size_t levels_;
  std::map<std::string, std::vector<Lane>> lanes_;
};

}  // namespace xsim
