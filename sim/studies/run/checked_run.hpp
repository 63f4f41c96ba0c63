#pragma once

#include "sim/runtime/simulate.hpp"

namespace xsim {

/// `simulate`, with the workload's budgets checked. It is `studies::run` for loaded inputs.
RunResult checked_run(const Machine& machine, const Workload& workload, const RunOptions& options);

}  // namespace xsim
