#pragma once

#include "sim/base/result.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Sets what the roofline of ops on streams saves, at the last op of each group. At the fidelity
/// `roofline` their time saves the same.
void bound_overlap(const Machine& machine, const Workload& workload, RunResult& result);

/// Shortens the total, which is the sum of the ops, by what they saved. Returns the cycles.
Cycles subtract_overlap(const Machine& machine, RunResult& result);

}  // namespace xsim
