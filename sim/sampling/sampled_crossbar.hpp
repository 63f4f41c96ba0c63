#pragma once

#include "sim/chip/chip.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// Builds only the slices of `sample`, behind a crossbar that stands in for the traffic to the
/// rest. `machine` must outlive the result.
ChipOverrides sampled_slices(const Machine& machine, const SliceSample& sample);

}  // namespace xsim
