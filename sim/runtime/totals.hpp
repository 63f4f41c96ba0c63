#pragma once

#include "sim/chip/tally.hpp"
#include "sim/runtime/roofline.hpp"

namespace xsim {

/// Adds `times` runs of `work` to the work and the roofline of `figures`.
void add_work(Figures& figures, const Work& work, const Roof& roof, Count times);

/// Fills in `total` from the ops.
void add_up_ops(RunResult& result);

}  // namespace xsim
