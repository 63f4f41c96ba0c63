#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Gives each die a copy of the tensors that `place.replicate` names. Before they are placed, all
/// count as in the first memory.
void replicate_tensors(const Machine& machine, Workload& workload);

}  // namespace xsim
