#pragma once

#include "sim/machine/machine.hpp"
#include "sim/machine/technology.hpp"

namespace xsim {

/// Gives each component of a connected machine its energies, area and static power.
void add_costs(Machine& machine, const Node& document);
/// A component's clock over the nominal one. Each clock on the chip has a supply of its own.
double speed_of(const Machine& machine, const Component& component);

/// The static power of one chip.
[[nodiscard]] double static_watts(const Machine& machine);

}  // namespace xsim
