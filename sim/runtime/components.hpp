#pragma once

#include "sim/chip/tally.hpp"

namespace xsim {

/// Once the times are final: adds the static energy to the ops and the total, and sets the area and
/// each component's figures. `whole` is of all chips, and empty if nothing was simulated.
void add_components(const Machine& machine, const Tally& whole, RunResult& result);

/// Adds each cache's dirty bytes, and a note if they are enough to affect the ops' figures.
void add_dirty_bytes(const Machine& machine, std::span<const Count> bytes, RunResult& result);

}  // namespace xsim
