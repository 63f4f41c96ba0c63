#pragma once

#include "sim/base/result.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Scales the ops of one chip and one micro-batch to all of them. Times remain those of the
/// last micro-batch, and each phase gets an op for its wait behind the others.
void spread_over_chips(const Machine& machine, const Workload& workload, RunResult& result);

}  // namespace xsim
