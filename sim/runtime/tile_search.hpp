#pragma once

#include "sim/base/result.hpp"
#include "sim/compile/tiling.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Adds what the stack runs with each op. Gives every task a whole tiling: from its pins, from
/// `saved`, or by simulating the mapper's best few. Returns the warnings about `saved`.
std::vector<std::string> choose_tilings(const Machine& machine, Workload& workload,
                                        const SavedTilings* saved, TilingBook* chosen = nullptr,
                                        const Workers& workers = {});

/// The tiling that a run takes for one task, unless it is saved.
Tiling search_tiling(const Machine& machine, const Workload& workload, const Op& op,
                     const Task& task);
/// One run of one task, halfway through its growth.
Workload alone(const Workload& workload, const Op& op, Task task, const Tiling& tiling);

}  // namespace xsim
