#pragma once

#include "components/sequencer/grid.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The numbers of the cores that have the units for a launch. Throws InputError if it cannot run.
std::vector<std::size_t> cores_able_to_run(const Machine& machine, const Launch& launch);

/// Buffers for which the machine has no place of their own lie in the scratchpad.
CoreRoom room_of_block(const Machine& machine, const Kernel& kernel);

}  // namespace xsim
