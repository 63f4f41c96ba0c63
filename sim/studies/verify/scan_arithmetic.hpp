#pragma once

#include "sim/machine/component/vector_shape.hpp"
#include "sim/ops/common/value_memory.hpp"

namespace xsim {

/// Computes a function whose rows depend on each other, and returns false for any other. `operands`
/// are in the function's order. Throws Fault.
bool run_across_rows(VectorFunction function, Count rows, Count cols,
                     std::vector<Values>& operands);

}  // namespace xsim
