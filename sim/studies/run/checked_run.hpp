#pragma once

#include "sim/runtime/simulator.hpp"

namespace xsim {

/// A run with the workload's budgets checked. It is `studies::run` for loaded inputs.
RunResult checked_run(Simulator& simulator, const Workload& workload, const RunOptions& options);

}  // namespace xsim
