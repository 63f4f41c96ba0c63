#pragma once

#include "sim/ir/graph/op.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Divides what tensors leave of the scratchpad among the tiles of each group of ops on streams.
void share_tile_room(const Machine& machine, const std::vector<std::vector<Op*>>& groups);

}  // namespace xsim
