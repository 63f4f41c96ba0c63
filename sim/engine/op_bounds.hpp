#pragma once

#include "sim/config/machine.hpp"
#include "sim/core/result.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

/// Adds each op to `result`, with its work and the figures that its roofline alone gives.
void bound_ops(const Machine& machine, const Workload& workload, RunResult& result);

}  // namespace xsim
