#pragma once

#include "sim/native/routines.hpp"

namespace xsim::test {

/// Those of this processor, and AVX-512 emulated with and without BF16.
std::vector<kernels::InstructionSet> sets_to_test();

}  // namespace xsim::test
