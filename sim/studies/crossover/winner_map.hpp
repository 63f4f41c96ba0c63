#pragma once

#include "sim/studies/crossover/standings.hpp"

namespace xsim {

/// The best variant at each point of a lattice over two axes.
struct WinnerMap {
  struct Cell {
    /// Absent if no variant can win.
    std::optional<std::size_t> winner{};
    std::vector<std::size_t> ties_with{};
    /// How many times as much the next best costs; absent if there is none, or it is not simulated.
    std::optional<double> gain{};
    /// If not, it has the winner of the corners around it.
    bool is_simulated = false;
  };

  Axis row_axis;
  std::vector<std::string> names;
  /// The values of the first axis, and of the second.
  std::vector<Count> columns;
  std::vector<Count> rows;
  /// By row, then column.
  std::vector<std::vector<Cell>> cells;
  /// Why contenders could not run or win somewhere, each in a sentence.
  std::vector<std::string> obstacles;
  std::vector<std::string> machines{};
};

/// Simulates a coarse lattice, and halves those of its rectangles whose corners have no winner in
/// common. Throws InputError if no contender runs anywhere.
WinnerMap map_winners(std::span<const Contender> all, const Axis& row_axis, Trials& trials);

}  // namespace xsim
