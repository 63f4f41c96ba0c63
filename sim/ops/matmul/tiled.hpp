#pragma once

#include "sim/ops/matmul/result_tile.hpp"

namespace xsim {

/// A matmul whose tiles of the result are each made in one sweep along k, straight from the
/// operands: a GPU's thread blocks, or a CPU's dot-product kernel.
struct TiledPlan {
  /// Each tile is a block. Otherwise `threads` share the tiles.
  bool is_grid = true;
  ArithmeticPath path;
  /// The input is first quantised to q8_0, for integer dot products.
  bool quantises = false;
  /// If false, a partial tile at the result's edge takes as long as a full one.
  bool as_dot_products = false;
  MatmulShape tile;
  Count stages = 1;
  Count split_k = 1;
  /// Tiles are taken down this many rows of them before moving across, so that those that run
  /// together share operands.
  Count group = 1;
  Count resident = 1;
  Count threads = 1;

  [[nodiscard]] Tiling keys() const;
  [[nodiscard]] Dtype input_dtype(const Precision& precision) const {
    return quantises ? Dtype::q8_0 : precision.activations;
  }
  [[nodiscard]] Count k_share(const MatmulTask& task) const {
    return round_up(ceil_div(task.shape.k, split_k), tile.k);
  }
  [[nodiscard]] Count tiles(const MatmulTask& task) const {
    return product(task.batch, split_k, ceil_div(task.shape.m, tile.m),
                   ceil_div(task.shape.n, tile.n));
  }
  [[nodiscard]] ResultTile::Form result() const {
    return {tile.m, tile.n, is_grid ? 1 : 4, Dtype::fp32, split_k > 1, true};
  }
};

void rank_tiled_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking);
Call write_tiled_matmul(const MatmulTask& task, const TiledPlan& plan, const TaskContext& context);

}  // namespace xsim
