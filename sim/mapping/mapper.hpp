#pragma once

#include "sim/config/machine.hpp"
#include "sim/trace/trace.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

struct MappedWorkload {
  /// Its ops are the workload's, in order.
  Trace trace;
  /// For each op, the mapper's choice in words.
  std::vector<std::string> tilings;
};

/// Turns a workload into the tile trace that runs it on `machine`.
MappedWorkload map_workload(const Machine& machine, const Workload& workload);

}  // namespace xsim
