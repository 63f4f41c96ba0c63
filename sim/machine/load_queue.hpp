#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// Gives a CPU's cores the component `CORE_loads`, which lies between their units and the first
/// cache. `nexts` are the components' `next` keys. Other machines may not set `load_queue`.
void add_load_queue(Machine& machine, std::vector<std::optional<Node>>& nexts);
/// Once the components are connected: refuses a CPU without a cache.
void check_load_queue(const Machine& machine);

}  // namespace xsim
