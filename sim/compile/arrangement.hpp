#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The passes that decide when ops run and where tensors lie. Does nothing a second time.
void schedule_and_place(const Machine& machine, Workload& workload);

}  // namespace xsim
