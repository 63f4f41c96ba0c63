#pragma once

#include "sim/chip/chip.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// Builds only the slices of `sample`, behind a crossbar that stands in for the traffic to the
/// rest. `machine` must outlive the result.
ChipOverrides sampled_slices(const Machine& machine, const SliceSample& sample);
/// The machine to build with those overrides. Queueing packets in the slice instead of the crossbar
/// gives the same waits with fewer events.
Machine with_slice_queues(Machine machine, const SliceSample& slices);

}  // namespace xsim
