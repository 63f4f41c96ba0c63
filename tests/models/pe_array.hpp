#pragma once

#include "sim/machine/component/array_shape.hpp"

namespace xsim::test {

/// Multiplies two matrices on an array that is clocked PE by PE, and returns the cycles. Throws
/// unless the product is right.
Cycles clock_pe_array(const ArrayShape& array, MatmulShape shape);

}  // namespace xsim::test
