#pragma once

#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Reads a workload's `place`, and adds to its warnings.
Places read_places(const Node& place, Workload& workload);

}  // namespace xsim
