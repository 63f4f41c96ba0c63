#pragma once

#include "sim/compile/lowering/window_loads.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {

// Where the tiles of a matmul's operands lie, if it is a convolution or has sparse weights. The k
// of a sparse task counts only the weights that are kept.

/// Whether the task is a depthwise convolution that goes to the lanes.
inline bool runs_by_channel(const Machine& machine, const MatmulTask& task) {
  return task.window && task.window->channels == 1 && task.shape.n == 1 && task.batch > 1 &&
         !machine.stack.library.depthwise_on_arrays;
}

/// Whether the arrays of `machine` skip this task's zeros.
bool runs_sparse(const Machine& machine, const Backend& backend, const Op& op,
                 const MatmulTask& task);

/// The input values that `depth` weights span.
inline Count input_width(const MatmulTask& task, Count depth) {
  return ceil_div(depth * task.sparsity.block, task.sparsity.kept);
}

/// What tiles of `rows` rows read of the input, as a share of m x k.
double input_share(const MatmulTask& task, Count rows);

/// Behind caches: `depth`, or a step along k near it that cuts a convolution's rows less finely.
Count suited_depth(const MatmulTask& task, Dtype dtype, Count depth, Count grain);

/// The values that a slot of a scratchpad needs for the input of such tiles.
Count input_room(const MatmulTask& task, const MatmulShape& tiles, Dtype dtype);
/// As `input_room`, after conversion, which drops the matrix values that sparse weights skip.
inline Count converted_room(const MatmulTask& task, const MatmulShape& tiles) {
  return task.window ? input_room(task, tiles, Dtype::fp32) : product(tiles.m, tiles.k);
}

/// How a convolution's tiles are loaded: see WindowCover and WindowGather.
enum class WindowLoad { cover, gather };

/// One of a kernel's `tiles`. `tile.plane` is the batch's index, and its columns run along k.
InputTile input_tile(KernelBuilder& kernel, const MatmulTask& task, WindowLoad load,
                     const MatmulShape& tiles, const Expr& base, Dtype dtype,
                     const StreamTile& tile);
Region weight_region(const MatmulTask& task, const Expr& base, Dtype dtype, const StreamTile& tile);

/// The product of the batch that a tile of the result belongs to.
struct TileOwner {
  Expr batch;
  Expr rows;
  /// Its first row in the input and in the output.
  Expr first_row;
  /// Its tiles along m.
  Expr down;
  /// The tile's number among its own.
  Expr index;

  /// The rows of the tile at `top`.
  [[nodiscard]] Expr extent(const MatmulTask& task, const Expr& top, Count height) const {
    return task.groups.empty() ? extent_at(top, height, task.shape.m) : clipped(top, height, rows);
  }
};

/// Tiles count product by product, with `across` of them for each `height` rows.
TileOwner owner_of_tile(KernelBuilder& kernel, const MatmulTask& task, const Expr& tile,
                        Count height, Count across);

}  // namespace xsim
