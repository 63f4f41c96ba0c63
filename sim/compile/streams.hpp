#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

bool runs_on_streams(const Machine& machine, const Workload& workload);

/// Puts the ops on streams if the workload overlaps, and returns its groups.
std::vector<std::vector<Op*>> schedule_streams(const Machine& machine, Workload& workload);

/// Each run of neighbours that are on streams together.
std::vector<std::vector<const Op*>> stream_groups(const Workload& workload);

}  // namespace xsim
