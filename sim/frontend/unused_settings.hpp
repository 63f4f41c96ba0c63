#pragma once

#include "sim/frontend/precision.hpp"

namespace xsim {

bool has_weights(const Op& op);
bool has_kv_cache(const Op& op);

/// Adds a warning for each flag, and each key of `document`, that `workload` has no use for.
void warn_of_unused_settings(const Node& document, const PrecisionChoice& flags,
                             Workload& workload);

}  // namespace xsim
