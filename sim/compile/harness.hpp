#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

// What a stack's way of timing adds to each of a list of ops.

/// The kernels that run with the op: conversions, and writes to the KV cache.
void add_harness_tasks(const Harness& harness, Workload& workload);
/// The runs before the timed one. They take the tasks' tilings, so those come first.
void add_warmups(const Machine& machine, Workload& workload);

}  // namespace xsim
