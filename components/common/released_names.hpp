#pragma once

#include "sim/ir/tile/cursor.hpp"

// Names that 0.1 installed, which plug-ins may use. Nothing in xsim does.
namespace xsim {

using Thinning = LaunchSample;
using Turns = SampledIterations;

inline Count turns_of(Count from, Count to, Count step) { return iterations_of(from, to, step); }

inline Launch with_thinning(Launch launch, const LaunchSample& sample) {
  return with_sampling(std::move(launch), sample);
}

}  // namespace xsim
