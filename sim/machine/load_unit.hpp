#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// A simd core that works out of caches has no scratchpad. Its load queue moves tiles as a
/// scratchpad's DMA engine would, so one is added for it. `nexts` are the components' `next` keys.
void add_load_unit(Machine& machine, std::vector<std::optional<Node>>& nexts);
/// Once the components are connected: its tiles may fill a core's share of the second cache.
void size_load_unit(Machine& machine);

}  // namespace xsim
