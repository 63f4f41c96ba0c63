#pragma once

#include "sim/engine/kernel_runner.hpp"

namespace xsim {

/// Runs ever less thinned copies of a launch until two in a row agree on what the whole would
/// take, or else the whole.
Tally sample_launch(const Machine& machine, KernelRunner& runner, const Launch& launch);

}  // namespace xsim
