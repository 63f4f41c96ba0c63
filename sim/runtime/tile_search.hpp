#pragma once

#include "sim/base/result.hpp"
#include "sim/compile/tiling.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Remembers the tilings that were found on one machine, by all that the search depends on.
class TilingMemo {
 public:
  /// `search_tiling` for each of a workload's tasks.
  std::vector<Tiling> search(const Machine& machine, const Workload& workload,
                             std::span<const TaskOfOp> tasks, const Workers& workers);
  [[nodiscard]] Count reused() const { return reused_; }

 private:
  std::map<std::pair<std::string, std::vector<Count>>, Tiling> found_;
  Count reused_ = 0;
};

/// The tiling that a run takes for one task, unless it is saved.
Tiling search_tiling(const Machine& machine, const Workload& workload, const Op& op,
                     const Task& task);
/// A workload of one run of one task, with the sizes of its middle step. Its tensors keep their
/// addresses, and it has no storages.
Workload alone(const Workload& workload, const Op& op, Task task, const Tiling& tiling);

}  // namespace xsim
