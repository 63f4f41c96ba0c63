#pragma once

#include <functional>
#include <map>

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Tilings by the `tiling_key` of their tasks.
using TilingBook = std::map<std::string, Tiling>;

struct SavedTilings {
  /// The machine that they were tuned for.
  std::string machine;
  TilingBook tilings;
};

struct TaskOfOp {
  const Op* op;
  const Task* task;
};

/// Finds a whole tiling for each of some tasks, which agrees with its pins.
using TileSearch = std::function<std::vector<Tiling>(std::span<const TaskOfOp>)>;

/// Gives every task a whole tiling: from `saved`, or else from one search per distinct task.
/// Returns the warnings about `saved`, which may be null.
std::vector<std::string> tile_tasks(const Machine& machine, Workload& workload,
                                    const SavedTilings* saved, const TileSearch& search);

/// What a task's tiling is saved under. It names a fallback dtype, which changes the kernel.
std::string tiling_key(const Machine& machine, const Task& task, const Op& op);

}  // namespace xsim
