#pragma once

#include "sim/cli/progress.hpp"

namespace xsim {

/// What `run` and `replay` share: calls `simulation` with the options that the flags ask for,
/// prints its result and writes its files. Throws CheckFailed for a missed budget.
void simulate_and_report(const Machine& machine, const Arguments& arguments, Fidelity fidelity,
                         const Simulation& simulation);

}  // namespace xsim
