#include "sim/ops/matmul/operands.hpp"

namespace xsim {

bool runs_sparse(const Machine& machine, const Backend& backend, const Op& op,
                 const MatmulTask& task) {
  if (!backend.has_sparse_kernels() || op.strategy == Strategy::inline_lanes ||
      path_for(machine, op.precision.activations).on_lanes)
    return false;
  return !runs_by_channel(machine, task) &&
         unit_on(machine, path_for(machine, op.precision.matmul_input()))
             .can.array.skips(task.sparsity);
}

double input_share(const MatmulTask& task, Count rows) {
  const double spread = real(task.sparsity.block) / real(task.sparsity.kept);
  if (!task.window) return spread;
  const ImageWindow& window = *task.window;
  const double covered = real(rows) * real(window.y.stride) * real(window.x.stride) +
                         real(window.y.reach() - 1) * real(window.x.size);
  return spread * std::min(1.0, covered * real(window.z.taps) / (real(rows) * real(window.taps())));
}

Count suited_depth(const MatmulTask& task, Dtype dtype, Count depth, Count grain) {
  constexpr Count line_bytes = 64;
  if (!task.window) return depth;
  const auto piece = [&](Count step) {
    return WindowGather(*task.window, input_width(task, step)).piece();
  };
  Count best = depth;
  if (row_bytes(dtype, piece(depth)) >= line_bytes) return best;
  if (const Count whole = round_up(task.shape.k, grain); whole <= 2 * depth)
    return std::max(depth, whole);
  for (Count step = depth / grain * grain; 2 * step > depth; step -= grain) {
    if (piece(step) > piece(best)) best = step;
  }
  return best;
}

Count input_room(const MatmulTask& task, const MatmulShape& tiles, Dtype dtype) {
  const Count width = round_up(input_width(task, tiles.k), info(dtype).block_values);
  return task.window ? WindowCover(*task.window, tiles.m, width).room() : product(tiles.m, width);
}

InputTile input_tile(KernelBuilder& kernel, const MatmulTask& task, WindowLoad load,
                     const MatmulShape& tiles, const Expr& base, Dtype dtype,
                     const StreamTile& tile) {
  StreamTile dense = tile;
  if (!task.sparsity.is_dense()) {
    const auto spanned = [&](const Expr& kept) {
      const Expr values = kept * task.sparsity.block / task.sparsity.kept;
      return task.window ? min(values, product(task.window->taps(), task.window->channels))
                         : values;
    };
    dense.col = spanned(tile.col);
    dense.cols = spanned(tile.col + tile.cols) - dense.col;
  }
  if (!task.window) {
    dense.row = tile.plane * task.shape.m + tile.row;
    return {dense.in(base, dtype, input_width(task, task.shape.k))};
  }
  const ImageWindow& window = *task.window;
  const Expr image = base + tile.plane * tile_bytes(dtype, window.pixels(), window.channels);
  const Count step = input_width(task, tiles.k);
  InputTile input;
  if (load == WindowLoad::cover) {
    input = WindowCover(window, tiles.m, step).load(kernel, image, dtype, dense);
  } else {
    const WindowGather gather(window, step);
    // Sparse steps differ in length, so one may start inside a piece.
    if (!task.sparsity.is_dense()) dense.col = dense.col / gather.piece() * gather.piece();
    input = gather.load(kernel, image, dtype, dense);
  }
  // The input values that sparse weights multiply depend on their indices, which a trace does not
  // have.
  if (!task.sparsity.is_dense()) input.view = {};
  return input;
}

Region weight_region(const MatmulTask& task, const Expr& base, Dtype dtype,
                     const StreamTile& tile) {
  StreamTile stored = tile;
  stored.row = tile.plane * task.shape.n + tile.row;
  if (task.sparsity.is_dense()) return stored.in(base, dtype, task.shape.k);
  const Count bits = value_bits(dtype);
  const auto with_indices = [&](const Expr& kept) {
    return kept + (kept * task.sparsity.index_bits() + (bits - 1)) / bits;
  };
  const Expr first = with_indices(tile.col);
  stored.col = 0;
  stored.cols = with_indices(tile.col + tile.cols) - first;
  // The indices before a tile need not fill whole blocks.
  return stored.in(base + first * info(dtype).block_bytes / info(dtype).block_values, dtype,
                   task.weight_width(task.shape.k, dtype));
}

TileOwner owner_of_tile(KernelBuilder& kernel, const MatmulTask& task, const Expr& tile,
                        Count height, Count across) {
  if (task.groups.empty()) {
    const Count down = ceil_div(task.shape.m, height);
    const Expr batch = kernel.let("batch", task.batch == 1 ? Expr(0) : tile / (down * across));
    return {batch, task.shape.m, task.first_row_of(batch), down, tile};
  }
  const Expr batch =
      kernel.let("batch", task.groups.group_of(kernel.let("row_tile", tile / across), height));
  const Expr rows = kernel.let("own_rows", task.rows_of(batch));
  return {batch, rows, kernel.let("first_row", task.first_row_of(batch)),
          kernel.let("own_tiles", (rows + (height - 1)) / height),
          kernel.let("own_tile", tile - task.groups.tiles_before(batch, height) * across)};
}

}  // namespace xsim
