#pragma once

#include <vector>

#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// Totals over a set of commands.
struct Volume {
  double commands = 0;
  double transfers = 0;
  /// Rows of transfers; a dense transfer counts as one.
  double rows = 0;
  /// Rows of gathers, which mostly take a request each.
  double gathered_rows = 0;
  double read_bytes = 0;
  double write_bytes = 0;

  static Volume of(const Command& command);
  void add(const Volume& other, double times = 1);
  [[nodiscard]] double bytes() const { return read_bytes + write_bytes; }
};

/// What a launch touches through one of its addresses.
struct TensorUse {
  /// The index of the address argument that it is relative to, or -1; and the offset from that.
  Count argument = -1;
  Count offset = 0;
  double bytes = 0;
  bool is_written = false;

  [[nodiscard]] Count start(const Launch& launch) const {
    return offset + (argument < 0 ? 0 : launch.arguments[argument]);
  }
};

/// A functional profile of a launch, from the first, two middle and the last iteration of each
/// loop. It only sizes samples and tells launches apart; no reported figure comes from it.
struct Profile {
  explicit Profile(const Launch& launch);

  Volume whole;
  /// Totals by statement.
  std::vector<Volume> statements;
  std::vector<Cursor::LoopTotal> loops;
  std::vector<TensorUse> regions;
  /// By statement: whether it moves data that the launch writes and then reads many times.
  std::vector<bool> is_scratch;
  /// The distinct bytes of all its regions.
  double footprint = 0;
  /// All blocks have about the same number of commands.
  bool has_like_blocks = true;
  /// The work per block rises or falls along the grid.
  bool has_trend = false;
};

}  // namespace xsim
