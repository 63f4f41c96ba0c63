#pragma once

#include <vector>

#include "sim/ir/tile/expr.hpp"

namespace xsim {

/// The rows of each product of a grouped matmul, as runs of equal ones. The largest come first.
struct RowGroups {
  struct Run {
    Count groups = 1;
    Count rows = 1;
  };

  /// A kernel finds a tile's group by an expression with a term for each run. Of more sizes than
  /// this, the nearest share their rows evenly.
  static constexpr std::size_t max_sizes = 24;

  /// `rows` are positive, and in any order.
  static RowGroups of(std::vector<Count> rows);

  [[nodiscard]] bool empty() const { return runs.empty(); }
  [[nodiscard]] Count count() const;
  /// The tiles of `height` rows that cover all groups, or those before `group`.
  [[nodiscard]] Count tiles(Count height) const;
  [[nodiscard]] Expr tiles_before(const Expr& group, Count height) const;
  [[nodiscard]] Expr group_of(const Expr& tile, Count height) const;
  [[nodiscard]] Expr rows_of(const Expr& group) const;

  std::vector<Run> runs;
};

}  // namespace xsim
