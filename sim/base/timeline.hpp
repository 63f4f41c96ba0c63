#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

/// What happened when, in cycles since the run began: all that a timeline's writers may see.
struct Timeline {
  enum class TrackKind { scopes, coverage, compute, transfers };

  /// Two slices of a track lie one inside the other, or apart.
  struct Track {
    TrackKind kind = TrackKind::scopes;
    std::string unit;
    /// A unit whose commands overlap has several tracks.
    std::size_t lane = 0;
  };

  struct Slice {
    std::size_t track = 0;
    Cycles from = 0;
    Cycles to = 0;
    /// A tile, or the level of a scope: phase, a loop's variable, op, launch or host.
    std::string category;
    std::string name;
    /// How the slice's time was estimated; empty if the run simulated it.
    std::string_view mark{};
    std::string detail{};
  };

  struct Counter {
    std::string name;
    std::string_view unit;
    /// Each value holds until the next.
    std::vector<std::pair<Cycles, double>> values{};
  };

  static constexpr std::size_t scope_track = 0;
  /// Its slices are the times for which the units' tracks are filled in.
  static constexpr std::size_t coverage_track = 1;

  std::string machine;
  std::string workload;
  Clock clock;
  std::vector<Track> tracks{{TrackKind::scopes, "scopes"}, {TrackKind::coverage, "tiles shown"}};
  /// On a track, a slice comes before those inside it.
  std::vector<Slice> slices;
  std::vector<Counter> counters;
  std::vector<std::string> warnings;

  /// The number of Chrome trace events, including a name event for each track and for the process.
  [[nodiscard]] Count events() const {
    Count sum = 1 + std::ssize(tracks) + std::ssize(slices);
    for (const Counter& counter : counters) sum += std::ssize(counter.values);
    return sum;
  }
};

}  // namespace xsim
