#pragma once

#include "sim/base/result.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Adds each op to `result`, with its work and the figures that its roofline alone gives.
void add_op_bounds(const Machine& machine, const Workload& workload, RunResult& result);

}  // namespace xsim
