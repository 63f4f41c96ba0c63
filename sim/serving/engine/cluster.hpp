#pragma once

#include "sim/serving/engine/run_log.hpp"
#include "sim/serving/engine/system.hpp"

namespace xsim::serving {

/// Serves all requests. The log refers to `traffic`. `on_progress` gets the number of requests
/// that have ended.
[[nodiscard]] RunLog run_system(const System& system, const Traffic& traffic,
                                const Recording& recording = {},
                                const std::function<void(Count)>& on_progress = {});

}  // namespace xsim::serving
