#pragma once

#include "components/common/memory_protocol.hpp"
#include "sim/sampling/slice_sample.hpp"

namespace xsim {

/// The module for a machine's crossbar when only `sample` of its slices are simulated.
std::unique_ptr<Module> make_sampled_crossbar(const Machine& machine, const SliceSample& sample,
                                              const Placement& placement);

}  // namespace xsim
