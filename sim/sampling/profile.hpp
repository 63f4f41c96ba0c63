#pragma once

#include <vector>

#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// What some commands amount to.
struct Volume {
  double commands = 0;
  double transfers = 0;
  /// Of transfers; dense ones have one row.
  double rows = 0;
  /// Those of them that are gathered, which mostly takes a request each.
  double gathered_rows = 0;
  double read_bytes = 0;
  double write_bytes = 0;

  static Volume of(const Command& command);
  void add(const Volume& other, double times = 1);
  [[nodiscard]] double bytes() const { return read_bytes + write_bytes; }
};

/// What a launch touches through one of its addresses.
struct TensorUse {
  /// The argument that it lies behind, or -1; and how far behind.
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
  /// By statement.
  std::vector<Volume> statements;
  std::vector<Cursor::LoopTotal> loops;
  std::vector<TensorUse> regions;
  /// By statement: it moves data that the launch itself writes and reads many times over.
  std::vector<bool> is_scratch;
  /// The distinct bytes of all its regions.
  double footprint = 0;
  /// Its blocks have about as many commands each.
  bool has_like_blocks = true;
  /// The later ones do more work, or less.
  bool has_trend = false;
};

}  // namespace xsim
