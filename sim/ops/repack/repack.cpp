#include "sim/ops/repack/repack.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/compile/lowering/stream_tiling.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

/// One loop for each run of values that lies in one input and one output.
Call write_repack(const RepackTask& task, const StreamTiling& tiling, const TaskContext& context) {
  const Dtype dtype = context.op->precision.activations;
  const std::size_t outputs = task.outputs.size();
  Call call;
  KernelBuilder kernel(call, "repack", tiling.blocks);
  std::vector<Expr> tensors;
  tensors.reserve(context.tensors.size());
  for (std::size_t i = 0; i < context.tensors.size(); ++i)
    tensors.push_back(kernel.tensor(
        i < outputs ? fmt::format("output{}", i) : fmt::format("input{}", i - outputs),
        context.tensors[i]));
  const Operand tile = kernel.buffer("Tile", dtype, 1, tiling.tile_cols, tiling.slots);
  std::size_t output = 0;
  Count written = 0;
  // The block whose turn it is, so that short runs spread over all.
  Count next = 0;
  for (std::size_t input = 0; input < task.inputs.size(); ++input) {
    for (Count read = 0; read < task.inputs[input];) {
      const bool is_kept = output < outputs;
      const Count length =
          std::min(task.inputs[input] - read, is_kept ? task.outputs[output] - written : INT64_MAX);
      const Expr first = (kernel.block() + (tiling.blocks - next)) % tiling.blocks;
      kernel.loop(
          fmt::format("at{}", input + output), first * tiling.tile_cols, length,
          product(tiling.blocks, tiling.tile_cols), [&](const Expr& at) {
            const Expr cols = clipped(at, tiling.tile_cols, length);
            kernel.load(tile, {tensors[outputs + input] + value_offset(dtype, at + read), 1, cols});
            if (is_kept)
              kernel.store(tile, {tensors[output] + value_offset(dtype, at + written), 1, cols});
          });
      next = (next + ceil_div(length, tiling.tile_cols)) % tiling.blocks;
      read += length;
      written += length;
      if (!is_kept || written < task.outputs[output]) continue;
      ++output;
      written = 0;
    }
  }
  return call;
}

}  // namespace

std::vector<TaskOperand> operands_of(const RepackTask& task, const Precision& precision) {
  std::vector<TaskOperand> operands;
  operands.reserve(task.outputs.size() + task.inputs.size());
  for (const Count values : task.outputs)
    operands.push_back({"output", {values}, precision.activations, TaskOperand::Access::write});
  for (const Count values : task.inputs)
    operands.push_back({"input", {values}, precision.activations});
  return operands;
}

Work work_of(const RepackTask& task, const Precision& precision, Count /*step*/) {
  Work work;
  for (const TaskOperand& operand : operands_of(task, precision)) work.add(operand.traffic());
  return work;
}

std::string signature_of(const RepackTask& task) {
  return fmt::format("repack {} to {}", fmt::join(task.inputs, "+"), fmt::join(task.outputs, "+"));
}

Mapping map_task(const RepackTask& task, const TaskContext& context) {
  Mapping mapping = choose_plan(context, [&](Ranking& ranking) {
    const auto bytes = [&](Count /*rows*/, Count cols) {
      return row_bytes(context.op->precision.activations, cols);
    };
    const Count values =
        std::accumulate(task.inputs.begin(), task.inputs.end(), Count{0}, checked_add);
    rank_stream_tilings({.cols = values}, {bytes}, Target(context), ranking);
  });
  mapping.calls.push_back(write_repack(task, *mapping.best<StreamTiling>(), context));
  return mapping;
}

void compute_reference(const RepackTask& task, const ReferenceContext& run) {
  Values all;
  for (std::size_t i = 0; i < task.inputs.size(); ++i)
    std::ranges::copy(run.tensor(task.outputs.size() + i, task.inputs[i]).get(0),
                      std::back_inserter(all));
  auto next = all.begin();
  for (std::size_t i = 0; i < task.outputs.size(); next += task.outputs[i++])
    run.tensor(i, task.outputs[i]).set(0, {next, next + task.outputs[i]});
}

}  // namespace xsim
