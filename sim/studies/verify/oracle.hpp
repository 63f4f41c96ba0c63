#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"
#include "sim/studies/verify/value_memory.hpp"

namespace xsim {

/// The commands of sparse weights and exchanges carry their sizes, but not which value
/// meets which.
bool has_oracle(const Op& op);

/// Computes one run of an op with plain loops, which know nothing of tiles. The machine only says
/// how a convolution's tensors lie.
void run_oracle(const Machine& machine, const Op& op, Count layer, Count step, ValueMemory& memory);

}  // namespace xsim
