#pragma once

#include <span>

#include "sim/chip/tally.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// Shortens the total of a list of ops by what can run at once: an op on the arrays, and another on
/// the vector units that does not wait for it. The two share the memory's bandwidth. `tallies` has
/// one for each op, or none if nothing was simulated.
void overlap_ops(const Machine& machine, const Workload& workload, std::span<const Tally> tallies,
                 RunResult& result);

}  // namespace xsim
