#pragma once

#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Lays the storages one after another in memory, and gives each task's tensors their addresses.
void place_tensors(Workload& workload);

}  // namespace xsim
