#pragma once

#include "sim/runtime/simulate.hpp"

// What the program and the library must do alike, to give the same result for the same files.
namespace xsim {

/// The dtype of a SCALE-Sim topology on the machine of this name, if the machine has a say.
std::optional<Precision> topology_precision(const std::string& config);

/// `simulate`, with the workload's budgets checked.
RunResult checked_run(const Machine& machine, const Workload& workload, const RunOptions& options);

}  // namespace xsim
