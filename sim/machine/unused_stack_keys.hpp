#pragma once

#include <string>
#include <vector>

#include "sim/machine/machine.hpp"

namespace xsim {

/// A warning for each of a stack's `keys` that no workload could use on this machine.
std::vector<std::string> unused_stack_warnings(const Machine& machine, const Node& keys);

}  // namespace xsim
