#include <fmt/format.h>

#include <numeric>

#include "sim/compile/lowering/stream_tiling.hpp"
#include "sim/ops/pointwise/pointwise.hpp"

namespace xsim {
namespace {

/// The buffers of a task's terms. Inputs and outputs have their own, and the rest share.
struct TermBuffers {
  struct Room {
    Dtype dtype;
    bool is_transferred;
  };

  explicit TermBuffers(const PointwiseTask& task) {
    const std::size_t inputs = task.inputs.size();
    std::vector<std::size_t> last_read(inputs + task.steps.size());
    for (std::size_t i = 0; i < task.steps.size(); ++i)
      last_read[task.steps[i].left] = last_read[task.steps[i].right] = inputs + i;
    std::vector<std::size_t> busy_until;
    for (std::size_t term = 0; term < last_read.size(); ++term) {
      const Room needed{task.dtype_of(term),
                        term < inputs || std::ranges::count(task.outputs, term) > 0};
      const auto is_free = [&](std::size_t i) {
        return !needed.is_transferred && !rooms[i].is_transferred &&
               rooms[i].dtype == needed.dtype && busy_until[i] < term;
      };
      std::size_t own = 0;
      while (own < rooms.size() && !is_free(own)) ++own;
      if (own == rooms.size()) rooms.push_back(needed);
      busy_until.resize(rooms.size());
      busy_until[own] = last_read[term];
      of_term.push_back(own);
    }
  }

  [[nodiscard]] Count bytes(Count cols, bool transferred) const {
    Footprint room;
    for (const Room& each : rooms)
      room.add(each.dtype, 1, cols, each.is_transferred == transferred ? 1 : 0);
    return room.bytes();
  }

  std::vector<Room> rooms;
  std::vector<std::size_t> of_term;
};

VectorFunction costliest_function(const PointwiseTask& task) {
  if (task.steps.empty()) return VectorFunction::convert;
  return std::ranges::max(
             task.steps, {},
             [](const PointwiseTask::Step& step) { return info(step.function).flops_per_element; })
      .function;
}

Call write_pointwise(const PointwiseTask& task, const TermBuffers& plan, const StreamTiling& tiling,
                     const Target& target, const TaskContext& context) {
  Call call;
  KernelBuilder kernel(call, "pointwise", tiling.blocks);
  const std::size_t outputs = task.outputs.size();
  std::vector<Expr> tensors;
  tensors.reserve(context.tensors.size());
  for (std::size_t i = 0; i < context.tensors.size(); ++i)
    tensors.push_back(kernel.tensor(
        i < outputs ? fmt::format("output{}", i) : fmt::format("input{}", i - outputs),
        context.tensors[i]));
  const bool has_registers = plan.bytes(tiling.tile_cols, false) <= target.register_bytes;
  std::vector<Operand> buffers;
  buffers.reserve(plan.rooms.size());
  for (const auto& [dtype, is_transferred] : plan.rooms)
    buffers.push_back(kernel.buffer(fmt::format("T{}", buffers.size()), dtype, 1, tiling.tile_cols,
                                    is_transferred ? tiling.slots : 1,
                                    !is_transferred && has_registers));
  const auto buffer = [&](std::size_t term) { return buffers[plan.of_term[term]]; };
  // The value of an input that a result takes.
  const auto source = [&](std::size_t input, const Expr& result) {
    const Count common = std::gcd(task.inputs[input].values, task.values);
    return result * (task.inputs[input].values / common) / (task.values / common);
  };
  const auto is_broadcast = [&](std::size_t term) {
    return term < task.inputs.size() && task.inputs[term].values < task.values;
  };
  for_each_tile(kernel, tiling, [&](const StreamTile& tile) {
    for (std::size_t i = 0; i < task.inputs.size(); ++i) {
      const Expr first = source(i, tile.col);
      kernel.load(buffer(i),
                  {tensors[outputs + i] + value_offset(task.inputs[i].dtype, first), 1,
                   is_broadcast(i) ? source(i, tile.col + tile.cols - 1) - first + 1 : tile.cols});
    }
    for (std::size_t term = task.inputs.size(); const PointwiseTask::Step& step : task.steps) {
      std::vector operands{buffer(term++), buffer(step.left), buffer(step.right)};
      operands.resize(info(step.function).access.size());
      kernel.vector(step.function, operands, 1, tile.cols);
      if (is_broadcast(step.left))
        kernel.read_through(
            {source(step.left, tile.col + KernelBuilder::row()) - source(step.left, tile.col), 1});
    }
    for (std::size_t i = 0; i < outputs; ++i)
      kernel.store(
          buffer(task.outputs[i]),
          {tensors[i] + value_offset(task.dtype_of(task.outputs[i]), tile.col), 1, tile.cols});
  });
  return call;
}

}  // namespace

Mapping map_task(const PointwiseTask& task, const TaskContext& context) {
  const Target target(context);
  const TermBuffers buffers(task);
  Mapping mapping = choose_plan(context, [&](Ranking& ranking) {
    const auto bytes = [&](Count /*rows*/, Count cols) {
      return buffers.bytes(cols, true) + buffers.bytes(cols, false);
    };
    rank_stream_tilings({.cols = task.values}, {bytes, costliest_function(task)}, target, ranking);
  });
  mapping.calls.push_back(
      write_pointwise(task, buffers, *mapping.best<StreamTiling>(), target, context));
  return mapping;
}

}  // namespace xsim
