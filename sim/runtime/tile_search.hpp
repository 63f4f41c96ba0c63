#pragma once

#include "sim/base/result.hpp"
#include "sim/compile/tiling.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Remembers the plans that were found on one machine, by all that the search depends on.
class PlanMemo {
 public:
  /// The plan that a run takes for each of a workload's tasks.
  std::vector<Plan> search(const Machine& machine, const Workload& workload,
                           std::span<const TaskOfOp> tasks, const Workers& workers);
  [[nodiscard]] Count reused() const { return reused_; }

 private:
  /// A task's key, its pins, and the addresses and sizes of its tensors.
  using Key = std::tuple<TilingKey, Tiling::Keys, std::vector<Count>>;

  std::map<Key, Plan> found_;
  Count reused_ = 0;
};

/// A workload of one run of one task, with the sizes of its middle step. Its tensors keep their
/// addresses, and it has no storages.
Workload alone(const Workload& workload, const TaskOfOp& of, const Plan& plan);

}  // namespace xsim
