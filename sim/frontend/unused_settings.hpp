#pragma once

#include "sim/frontend/precision.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Adds a warning for each flag, and each key of `document`, that `workload` has no use for.
void warn_of_unused_settings(const Node& document, const PrecisionChoice& flags,
                             Workload& workload);

}  // namespace xsim
