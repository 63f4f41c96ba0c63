#pragma once

#include <array>
#include <vector>

#include "components/sequencer/sequencer.hpp"
#include "sim/core/component_type.hpp"

namespace xsim {

/// What some commands ask of the machine.
struct Demand {
  double commands = 0;
  /// What the memory is asked for, and what multicast delivers on top of that.
  double read_bytes = 0;
  double write_bytes = 0;
  double copied_bytes = 0;
  /// The cycles for which they hold one array, and one vector unit, of their cores.
  std::array<double, 2> unit_cycles{};

  void add(const Demand& other, double times = 1);
  [[nodiscard]] double traffic() const { return read_bytes + write_bytes; }
  /// The amount that a counter of this kind grows with.
  [[nodiscard]] double amount(Growth growth) const;
};

/// A launch's commands, counted without being timed.
struct Census {
  /// The commands that the launch's thinning keeps: as they are, and with their weights.
  Demand kept;
  Demand whole;
  /// With their weights, by statement.
  std::vector<Demand> statements;
  std::vector<Cursor::LoopTotal> loops;
  /// With their weights: the arrays' own counters, and the vector units'.
  std::array<std::vector<double>, 2> unit_counters;
  /// False if the blocks of some cluster would not meet as they must.
  bool clusters_agree = true;
};

/// All cores are taken to have `units`.
Census take_census(const Launch& launch, const CoreUnits& units, bool can_multicast);

}  // namespace xsim
