#pragma once

#include "sim/chip/chip.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// The machine with only the slices of `sample`, and their share of the levels behind them.
Machine sampled_part(Machine machine, const SliceSample& sample);
/// For one chip of that part: a crossbar that stands in for the traffic to the rest of `whole`,
/// which must outlive the result.
ChipOverrides sampled_crossbar(const Machine& whole, const SliceSample& sample);

}  // namespace xsim
