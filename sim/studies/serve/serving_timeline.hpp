#pragma once

#include "sim/base/timeline.hpp"
#include "sim/studies/serve/serving_run.hpp"

namespace xsim {

/// The steps that the run has recorded, the requests that began in them, and the usage. Its
/// cycles are nanoseconds.
[[nodiscard]] Timeline serving_timeline(const ServingRun& run, Count max_events);

}  // namespace xsim
