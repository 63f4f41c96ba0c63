#pragma once

#include "sim/ops/matmul/result_tile.hpp"

namespace xsim {

/// A CPU's matmul. Each thread takes tiles of the result. For each step along k it packs a block of
/// each operand, in the dtype that it multiplies in, and a micro-kernel then sweeps over them.
struct PackedPlan {
  ArithmeticPath path;
  Count threads = 1;
  /// The cache blocks, and the part of the result that stays in registers.
  MatmulShape tile;
  Count micro_m = 1;
  Count micro_n = 1;

  /// The micro-kernel's next operands are prefetched while it works.
  static constexpr Count slots = 2;

  [[nodiscard]] Tiling keys() const;
  [[nodiscard]] Count tiles(const MatmulTask& task) const {
    return product(task.row_tiles(tile.m), ceil_div(task.shape.n, tile.n));
  }
  [[nodiscard]] ResultTile::Form result() const { return {micro_m, micro_n, slots}; }
};

void rank_packed_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking);
Call write_packed_matmul(const MatmulTask& task, const PackedPlan& plan,
                         const TaskContext& context);

}  // namespace xsim
