#pragma once

#include <optional>

#include "sim/ir/tile/cursor.hpp"
#include "sim/ops/common/value_memory.hpp"

// What a trace's matmul and vector commands compute. They throw Fault.
namespace xsim {

/// What a slot holds, row after row. A command may read it in another shape, or only its start.
struct Tile {
  Values values;
  /// The rows of the load that it comes from. Attention loads a row for each token and works on one
  /// for each token and head, so this tells a mask which token a row is of.
  Count loaded_rows = 1;
  /// The tile was loaded from the workspace. A kernel gives the extent of the weights that it packs
  /// there as n x k, whichever way their values run.
  bool is_packed = false;
  /// Values in a row, if it was loaded or converted. A matmul may take only the first of them.
  Count width = 0;

  [[nodiscard]] std::span<const double> first(Count count) const;
};

/// A command's input as its view arranges it. Padding is 0.
struct Viewed {
  Values values;
  std::vector<bool> is_padding;
};

void run_matmul(const Command& command, const std::optional<Viewed>& viewed,
                std::vector<Tile>& slots);
/// A vector function whose every row takes in `taps` rows of `input`, but none of its padding.
void run_taps(const Command& command, const Viewed& input, Count taps, std::vector<Tile>& slots);
void run_transposition(const Command& command, std::vector<Tile>& slots);
/// With a `diagonal`, the first token sees the columns up to it, and each next token one more. With
/// a `window` too, each sees only that many. `column` stands for an input of one value for each
/// row.
void run_vector(const Command& command, std::optional<Count> diagonal, Count window,
                const std::optional<Viewed>& column, std::vector<Tile>& slots);

}  // namespace xsim
