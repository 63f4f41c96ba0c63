#pragma once

#include <array>
#include <vector>

#include "sim/base/clock.hpp"

namespace xsim {

enum class Port { alu, load, store };

/// One instruction of a loop body. Registers are renamed, so only true dependences delay it.
struct Instruction {
  Port port = Port::alu;
  /// Registers by number; -1 for none.
  int result = -1;
  std::array<int, 3> sources{-1, -1, -1};
};

/// An out-of-order core. Instructions enter its window in order, and the oldest ready one takes a
/// free port first.
struct Pipeline {
  Count issue_width = 1;
  Count window = 1;
  /// By Port: how many there are, and the cycles until a result can be used.
  std::array<Count, 3> ports{1, 1, 1};
  std::array<Cycles, 3> latencies{1, 1, 1};
};

/// How long a loop takes, from running its first iterations cycle by cycle.
class LoopTiming {
 public:
  LoopTiming(const Pipeline& pipeline, const std::vector<Instruction>& body);
  /// The cycles until the last result of `iterations` iterations.
  [[nodiscard]] Cycles cycles(Count iterations) const;
  /// The cycles of one iteration if the busiest port, or the issue width, were the only limit.
  [[nodiscard]] double issue_cycles_per_iteration() const { return issue_cycles_; }
  /// The name of `issue_cycles_per_iteration` in release 0.1.
  [[nodiscard]] double issue_cycles_per_turn() const { return issue_cycles_; }

 private:
  std::vector<Cycles> ends_;
  double period_ = 0;
  double issue_cycles_ = 0;
};

}  // namespace xsim
