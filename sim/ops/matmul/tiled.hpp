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
  MatmulShape tile{};
  Count stages = 1;
  Count split_k = 1;
  /// Tiles are taken down this many rows of them before moving across, so that those that run
  /// together share operands.
  Count group = 1;
  Count resident = 1;
  Count threads = 1;
  /// What the library adds for each register of widened weights, and for each sum and value along
  /// k.
  double unpack_instructions = 0;
  double scale_instructions = 0;

  [[nodiscard]] Tiling keys() const;
  [[nodiscard]] const char* kernel_name() const { return as_dot_products ? "dot" : "tiles"; }
  [[nodiscard]] const char* unit_name() const {
    if (quantises) return "integer_lanes";
    return path.on_lanes ? "lanes" : "matrix";
  }
  [[nodiscard]] Dtype input_dtype(const Precision& precision) const {
    return quantises ? Dtype::q8_0 : precision.activations;
  }
  [[nodiscard]] Count k_share(const MatmulTask& task) const {
    return round_up(ceil_div(task.shape.k, split_k), tile.k);
  }
  [[nodiscard]] Count tiles(const MatmulTask& task) const {
    return product(task.row_tiles(tile.m), split_k, ceil_div(task.shape.n, tile.n));
  }
  [[nodiscard]] ResultTile::Form result() const {
    return {tile.m, tile.n, is_grid ? 1 : 4, Dtype::fp32, split_k > 1, true};
  }
};

/// The kernels with a TiledPlan that a back end can offer for one task. Each offers nothing if the
/// op's strategy or pins rule it out.
class TiledKernels {
 public:
  enum class Launch { grid, threads };

  TiledKernels(const MatmulTask& task, const TaskContext& context, Ranking& ranking, Launch launch);

  /// Whether the task has few rows, or the user's choices call for dot products.
  [[nodiscard]] bool suits_dots() const;
  /// Returns true if a library would try no other kernel.
  [[nodiscard]] bool rank_integer_dots() const;
  void rank_dots() const;
  /// The library's tile shapes, on the matrix units if they have the dtype.
  void rank_tiles() const;

 private:
  void rank(TiledPlan base) const;

  const MatmulTask& task_;
  const TaskContext& context_;
  Ranking& ranking_;
  Launch launch_;
  bool is_pinned_;
  bool may_dot_;
};

Call write_tiled_matmul(const MatmulTask& task, const TiledPlan& plan, const TaskContext& context);

}  // namespace xsim
