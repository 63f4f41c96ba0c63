#pragma once

#include "sim/engine/kernel_runner.hpp"

namespace xsim {

/// Runs ever less thinned copies of a launch until two in a row agree on what the whole would
/// take. Gives nothing if the launch must run whole.
std::optional<Tally> sample_launch(const Machine& machine, const KernelRunner& runner,
                                   const Launch& launch);

}  // namespace xsim
