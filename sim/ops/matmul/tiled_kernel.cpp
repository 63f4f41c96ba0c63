#include <cmath>

#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/tiled.hpp"

namespace xsim {

Call write_tiled_matmul(const MatmulTask& task, const TiledPlan& plan, const TaskContext& context) {
  const MatmulShape& shape = task.shape;
  const MatmulShape& tile = plan.tile;
  const Count tiles = plan.tiles(task);
  const Count blocks = plan.is_grid ? tiles : plan.threads;
  Call call;
  KernelBuilder kernel(call, "matmul", blocks);
  kernel.set_resident(plan.resident);
  const Expr input = kernel.tensor("input", context.tensors[0]);
  const Expr weights = kernel.tensor("weights", context.tensors[1]);
  ResultTile result(kernel, task, plan.result(), context);
  const Dtype input_dtype = plan.input_dtype(context.op->precision);
  const Dtype weight_dtype = context.op->precision.weights;
  const Operand a = kernel.buffer("A", input_dtype, tile.m, input_width(task, tile.k), plan.stages);
  const Operand b = kernel.buffer("B", weight_dtype, tile.n,
                                  task.weight_width(tile.k, weight_dtype), plan.stages);
  const Widener wide_a(kernel, "WideA", input_dtype, plan.path, tile.m, tile.k, 2);
  const Widener wide_b(kernel, "WideB", weight_dtype, plan.path, tile.n, tile.k, 2);
  const Operand sums =
      kernel.buffer("Sums", Dtype::fp32, tile.m, tile.n, plan.result().slots, true);

  const auto write_tile = [&](const Expr& index) {
    const Count across = ceil_div(shape.n, tile.n);
    const TileOwner owner = owner_of_tile(kernel, task, index, tile.m, across * plan.split_k);
    const Expr& batch = owner.batch;
    const Expr& down = owner.down;
    const Expr part = kernel.let("part", owner.index / (down * across) % plan.split_k);
    const Expr place = kernel.let("place", owner.index % (down * across));
    const Expr per_group = min(plan.group, down) * across;
    const Expr first = kernel.let("first", plan.group >= ceil_div(shape.m, tile.m)
                                               ? Expr(0)
                                               : place / per_group * plan.group);
    const Expr height = kernel.let("height", min(plan.group, down - first));
    const Expr top = kernel.let("top", (first + place % per_group % height) * tile.m);
    const Expr left = kernel.let("left", place % per_group / height * tile.n);
    const Expr rows = kernel.let("rows", owner.extent(task, top, tile.m));
    const Expr cols = kernel.let("cols", extent_at(left, tile.n, shape.n));
    const Expr from = kernel.let("k0", part * plan.k_share(task));
    const auto input_at = [&](const Expr& base, const StreamTile& part_of_input) {
      return input_tile(kernel, task, WindowLoad::gather, tile, base, input_dtype, part_of_input);
    };
    // Where the rows start is worked out once for a tile, unless they are windows.
    const Expr a_rows =
        task.window
            ? input
            : kernel.let("a",
                         input_at(input, {0, owner.first_row + top, 0, rows, 0}).region.address);
    const Expr b_rows = kernel.let(
        "b", weight_region(task, weights, weight_dtype, {batch, left, 0, cols, 0}).address);
    kernel.loop("k", from, min(shape.k, from + plan.k_share(task)), tile.k, [&](const Expr& k) {
      const Expr depth = kernel.let("depth", extent_at(k, tile.k, shape.k));
      const InputTile loaded =
          input_at(a_rows, {task.window ? batch : 0, task.window ? top : 0, k, rows, depth});
      kernel.load(a, loaded.region);
      kernel.load(b, weight_region(task, b_rows, weight_dtype, {0, 0, k, cols, depth}));
      const Operand left_operand = wide_a.widen(kernel, a, rows, depth);
      const Operand right_operand = wide_b.widen(kernel, b, cols, depth);
      if (plan.unpack_instructions > 0) {
        // A real copy, since each write takes the buffer's next slot.
        kernel.vector(VectorFunction::convert, {right_operand, right_operand}, cols, depth);
        kernel.pad(rounded(std::ceil(plan.unpack_instructions * real(tile.n))), tile.k);
      }
      kernel.matmul({sums, left_operand, right_operand}, rows, cols, depth, less(from, k), true,
                    plan.path.on_lanes);
      kernel.read_through(loaded.view);
      if (!plan.as_dot_products) kernel.pad(tile.m, tile.n);
      spend_instructions(kernel, sums, plan.scale_instructions * real(tile.k), tile.m, tile.n);
    });
    if (!plan.as_dot_products)
      spend_instructions(kernel, sums, context.machine->stack.library.result_instructions, tile.m,
                         tile.n);
    result.store(sums, {batch, part * task.rows() + owner.first_row + top, left, rows, cols});
  };
  if (blocks == tiles) {
    write_tile(kernel.block());
  } else {
    kernel.loop("tile", kernel.block() * tiles / blocks, (kernel.block() + 1) * tiles / blocks, 1,
                write_tile);
  }
  return call;
}

}  // namespace xsim
