#pragma once

#include <set>

#include "sim/chip/kernel_runner.hpp"
#include "sim/runtime/timeline/scope_tree.hpp"

namespace xsim {

/// Records the commands of a runner's next launch, in the timeline's cycles.
class TileCapture final : public CommandObserver {
 public:
  struct Limits {
    /// Where the launch begins.
    Cycles start = 0;
    Interval window;
    Count tiles = 0;
    /// The maximum bytes of transfers.
    Count bytes = never;
    /// Whether to throw Enough once the rest of the launch can add nothing.
    bool stops_the_run = false;
  };
  struct Enough {};

  struct Tile {
    std::string unit;
    bool is_transfer = false;
    Interval time;
    std::string name;
    std::string detail;
  };

  /// The bytes so far at each level of the memory path.
  struct Reading {
    Cycles cycle = 0;
    std::vector<Count> bytes;
  };

  TileCapture(const Machine& machine, KernelRunner& runner, const Limits& limits);
  TileCapture(const TileCapture&) = delete;
  TileCapture& operator=(const TileCapture&) = delete;
  ~TileCapture() { runner_->observe(nullptr); }

  void ran(const Module& core, const Module& unit, const Command& command, Cycles from,
           Cycles to) override;
  /// The launch has run to its end.
  void finish();

  std::vector<Tile> tiles;
  std::vector<Reading> readings;
  /// All commands that touch this time are among the tiles.
  Interval covered;
  /// A limit ended the capture before the window did.
  bool is_cut = false;

 private:
  void read_counters(Cycles cycle);

  const Machine* machine_;
  KernelRunner* runner_;
  Limits limits_;
  Cycles offset_;
  Count bytes_ = 0;
  /// A transfer is reported at its end, so a core is complete only once it reports one that began
  /// after the covered interval.
  std::set<const Module*> cores_;
  std::set<const Module*> cores_past_the_end_;
};

}  // namespace xsim
