#include "sim/ops/matmul/in_memory.hpp"

#include "sim/ops/matmul/operands.hpp"

namespace xsim {
namespace {

/// A tile's sums are stored while the next tiles are read and multiplied.
constexpr Count in_memory_stages = 4;

bool suits_memory(const Machine& machine, const Op& op, const MatmulTask& task, std::size_t store) {
  return machine.has_units(machine.store(store)) && op.strategy == Strategy::automatic &&
         task.batch == 1 && !task.window && task.sparsity.is_dense() &&
         !is_blocked(op.precision.matmul_input());
}

Count channels_with_units(const Machine& machine) {
  const Component& memory = *machine.behind(*machine.units_in_memory());
  return memory.count * memory.can.bank_access.channels;
}

ResultTile::Form sums_of(const MatmulTask& task, const Precision& precision,
                         const InMemoryPlan& plan) {
  return {task.shape.m, plan.tile, plan.stages, precision.activations};
}

double cycles_in_memory(const MatmulTask& task, const InMemoryPlan& plan,
                        const TaskContext& context, const Target& target) {
  const Machine& machine = *context.machine;
  const Precision& precision = context.op->precision;
  const Component& units = *machine.units_in_memory();
  const Component& memory = *machine.behind(units);
  const auto [m, n, k] = task.shape;
  const double tiles = real(ceil_div(plan.share, plan.tile));
  const double reading = real(tile_bytes(precision.weights, n, k)) * machine.clock.hertz() /
                         (real(units.count) * memory.can.bank_access.sustained_bytes_per_second);
  const VectorShape& lanes = units.can.vector;
  const auto [rows, cols] = lanes.piece(m, plan.tile, 0, units.count / std::ssize(machine.cores));
  const double multiplying =
      tiles * real(lanes
                       .in_core_cycles(LaneMatmul(lanes).occupancy(
                           {rows, cols, k}, {precision.activations, precision.weights, true}))
                       .interval);
  const double on_bus =
      real(tile_bytes(precision.activations, m, channels_with_units(machine) * k + n)) *
      machine.clock.hertz() / machine.bandwidth_of(memory);
  // The results of each tile interrupt the banks, which lose their rows.
  const double interruptions = tiles * target.memory_latency / real(plan.stages);
  return std::max(reading + interruptions, multiplying) + std::min(reading, multiplying) / tiles +
         on_bus + 4 * target.memory_latency + target.launch_cycles(plan.cores);
}

}  // namespace

Tiling InMemoryPlan::keys() const {
  return Tiling()
      .set("kernel", "memory")
      .set("tile_n", tile, Tiling::Role::tile_side)
      .set("stages", stages, Tiling::Role::schedule)
      .set("split_n", cores);
}

bool can_run_in_memory(const Machine& machine, const Op& op, const Task& task) {
  const auto* matmul = task.shape.as<MatmulTask>();
  return matmul != nullptr && suits_memory(machine, op, *matmul, task.tensors[1].store);
}

bool rank_in_memory_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking) {
  const Machine& machine = *context.machine;
  const std::size_t store = context.operands.empty() ? 0 : context.operands[1].store;
  const bool is_pinned =
      context.pins.find("kernel") != nullptr && ranking.allows("kernel", "memory");
  const bool pins_another = ranking.pins_any(
      {"tile_m", "tile_k", "split_batch", "split_m", "split_k", "kept", "multicast"});
  const bool suits = suits_memory(machine, *context.op, task, store);
  if (is_pinned && !suits)
    throw InputError(context.pins.where,
                     "tiling: `kernel: memory` needs a dense matmul without a batch or a strategy, "
                     "whose weights lie in a memory that has units");
  if (!suits || (pins_another && !is_pinned) || !ranking.allows("kernel", "memory"))
    return is_pinned;
  const Target target(context);
  const Precision& precision = context.op->precision;
  for (const Count cores : ranking.choices("split_n", {target.cores}, 1, target.cores)) {
    const Count share = round_up(ceil_div(task.shape.n, cores), task.column_grain());
    for (const Count tile :
         ranking.choices("tile_n", tile_sizes(share, task.column_grain()), task.column_grain())) {
      for (const Count stages : ranking.choices("stages", {in_memory_stages}, 1, 16)) {
        const InMemoryPlan plan{ceil_div(task.shape.n, share), share, tile, stages};
        Footprint room;
        room.add(precision.activations, task.shape.m, task.shape.k, 1);
        room.add(sums_of(task, precision, plan).sums, task.shape.m, tile, stages);
        ResultTile::add_room(room, task, sums_of(task, precision, plan), precision.activations);
        if (ranking.resident(target, room.bytes()) > 0)
          ranking.offer(plan, cycles_in_memory(task, plan, context, target));
      }
    }
  }
  return is_pinned;
}

Call write_in_memory_matmul(const MatmulTask& task, const InMemoryPlan& plan,
                            const TaskContext& context) {
  const Precision& precision = context.op->precision;
  const Count m = task.shape.m;
  const Count k = task.shape.k;
  Call call;
  KernelBuilder kernel(call, "matmul", plan.cores);
  const Expr input = kernel.tensor("input", context.tensors[0]);
  const Expr weights = kernel.tensor("weights", context.tensors[1]);
  const Count store = context.operands.empty() ? 0 : base_of_store(context.operands[1].store);
  const Expr registers = kernel.tensor("registers", context.workspace + store);
  ResultTile result(kernel, task, sums_of(task, precision, plan), context);
  const Operand a = kernel.buffer("A", precision.activations, m, k, 1);
  const Operand b = kernel.buffer("B", precision.weights, plan.tile, k, plan.stages);
  kernel.declared(b).in_memory = true;
  const Operand c =
      kernel.buffer("C", sums_of(task, precision, plan).sums, m, plan.tile, plan.stages);

  kernel.load(a, {input, m, k});
  const Count input_bytes = tile_bytes(precision.activations, m, k);
  kernel.loop("channel", kernel.block(), channels_with_units(*context.machine), plan.cores,
              [&](const Expr& channel) {
                kernel.store(a, {registers + channel * input_bytes, m, k});
              });
  kernel.add(Verb::wait, 0, {}, {});
  const Expr first = kernel.let("n0", kernel.block() * plan.share);
  const Expr end = kernel.let("n1", min(first + plan.share, task.shape.n));
  kernel.loop("n", first, end, plan.tile, [&](const Expr& column) {
    const Expr width = kernel.let("n_size", clipped(column, plan.tile, end));
    kernel.load(b, weight_region(task, weights, precision.weights, {0, column, 0, width, k}));
    kernel.matmul({c, a, b}, m, width, k, {}, true, true);
    result.store(c, {0, 0, column, m, width});
  });
  return call;
}

}  // namespace xsim
