// A matmul has four families of kernels, each with a plan and a kernel file in this folder:
//
//   shared_out  an NPU's: each core keeps a fixed share in its scratchpad
//   in_memory   an NPU's, on units beside the banks of a memory
//   tiled       a GPU's grid of tiles, and the dot products of GPUs and CPUs
//   packed      a CPU's: cache blocks and a register micro-kernel
//
// The machine's back end says which of them are ranked.

#include "sim/compile/lowering/copy_kernel.hpp"
#include "sim/compile/lowering/window_kernel.hpp"
#include "sim/ops/convert/convert.hpp"
#include "sim/ops/matmul/in_memory.hpp"
#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/packed.hpp"
#include "sim/ops/matmul/shared_out.hpp"
#include "sim/ops/matmul/tiled.hpp"

namespace xsim {
namespace {

/// A convolution whose groups have one channel and one filter.
Mapping map_depthwise(const MatmulTask& task, const TaskContext& context) {
  ImageWindow window = task.window.value();
  window.channels = task.batch;
  std::array<Expr, 4> tensors;
  std::ranges::copy(context.tensors, tensors.begin());
  return map_windows({window, VectorFunction::multiply_add, task.epilogue}, tensors, context);
}

/// Converts a convolution's image into a matrix with a row for each window.
Mapping map_window_conversion(const MatmulTask& task, Dtype to, const TaskContext& context) {
  const ImageWindow& window = task.window.value();
  const Dtype from = context.op->precision.activations;
  CopyKernel copy("quantise", {task.batch, task.shape.m, task.shape.k}, from, to, context);
  const Expr input = copy.kernel().tensor("input", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  return copy.write_viewed(
      [&](const StreamTile& tile) {
        const Expr image = input + tile.plane * tile_bytes(from, window.pixels(), window.channels);
        return WindowGather(window, copy.tile_cols()).load(copy.kernel(), image, from, tile);
      },
      [&](const StreamTile& tile) {
        return tile.in(output + tile.plane * tile_bytes(to, task.shape.m, task.shape.k), to,
                       task.shape.k);
      });
}

void add_sum_of_parts(Mapping& mapping, const MatmulTask& task, Count parts,
                      const TaskContext& context) {
  if (parts == 1) return;
  Op op = *context.op;
  op.precision.activations = task.output_dtype.value_or(op.precision.activations);
  TaskContext own = context.helper({context.tensors[2]});
  own.op = &op;
  mapping.calls.push_back(combine_parts(parts, 1, product(task.rows(), task.shape.n), false, own));
}

void add_tiled(Mapping& mapping, MatmulTask task, const TiledPlan& plan, TaskContext context) {
  if (plan.quantises) {
    const Count rows = task.rows();
    const TaskContext copying = context.helper({context.tensors[0], context.workspace});
    mapping.append(task.window
                       ? map_window_conversion(task, Dtype::q8_0, copying)
                       : map_conversion({rows, task.shape.k, context.op->precision.activations},
                                        Dtype::q8_0, copying));
    // The quantised copy has a row for each window.
    task.window.reset();
    mapping.main_call = mapping.calls.size();
    context.tensors[0] = context.workspace;
    context = context.helper(context.tensors, tile_bytes(Dtype::q8_0, rows, task.shape.k));
  }
  mapping.calls.push_back(write_tiled_matmul(task, plan, context));
  add_sum_of_parts(mapping, task, plan.split_k, context);
}

/// The kernels take the input in the activations' dtype, and the result in one of its own.
Mapping map_block_input(MatmulTask task, TaskContext context) {
  Op op = *context.op;
  task.output_dtype = std::exchange(op.precision.activations, op.precision.matmul_input());
  op.precision.block_input.reset();
  context.op = &op;
  return map_task(task, context);
}

}  // namespace

Mapping map_task(const MatmulTask& whole, const TaskContext& context) {
  if (context.op->precision.block_input) return map_block_input(whole, context);
  if (runs_by_channel(*context.machine, whole)) return map_depthwise(whole, context);
  MatmulTask task = whole;
  if (!runs_sparse(*context.machine, *context.backend, *context.op, task)) task.sparsity = {};
  task.shape.k = task.sparsity.kept_of(task.shape.k);
  Mapping mapping = choose_plan(
      context, [&](Ranking& ranking) { context.backend->rank_plans(task, context, ranking); });
  if (const auto* packed = mapping.best<PackedPlan>()) {
    mapping.calls.push_back(write_packed_matmul(task, *packed, context));
  } else if (const auto* tiled = mapping.best<TiledPlan>()) {
    add_tiled(mapping, task, *tiled, context);
  } else if (const auto* in_memory = mapping.best<InMemoryPlan>()) {
    mapping.calls.push_back(write_in_memory_matmul(task, *in_memory, context));
  } else {
    const SharedOutPlan& plan = *mapping.best<SharedOutPlan>();
    mapping.calls.push_back(write_shared_out_matmul(task, plan, context));
    add_sum_of_parts(mapping, task, plan.cores.k, context);
  }
  return mapping;
}

}  // namespace xsim
