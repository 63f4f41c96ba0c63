#pragma once

#include "sim/ops/matmul/result_tile.hpp"

namespace xsim {

/// A matmul on the units in a memory. Each core sends them the input, and takes the sums of its
/// share of the columns; the weights never leave the banks.
struct InMemoryPlan {
  Count cores = 1;
  /// The columns of one core, and of a tile.
  Count share = 1;
  Count tile = 1;
  Count stages = 1;

  [[nodiscard]] Tiling keys() const;
};

/// Whether the task is a plain matmul whose weights lie in a memory that has units.
bool can_run_in_memory(const Machine& machine, const Op& op, const Task& task);
/// Returns whether a pin rules out every other kernel.
bool rank_in_memory_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking);
Call write_in_memory_matmul(const MatmulTask& task, const InMemoryPlan& plan,
                            const TaskContext& context);

}  // namespace xsim
