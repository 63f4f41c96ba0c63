#pragma once

#include "sim/ir/tile/cursor.hpp"
#include "sim/ops/common/value_memory.hpp"

namespace xsim {

/// Runs every block of a launch on numbers, with the commands that the simulator times. Returns the
/// multiply-accumulates that it did, without padding. Throws Fault.
Count execute(Launch launch, ValueMemory& memory);

}  // namespace xsim
