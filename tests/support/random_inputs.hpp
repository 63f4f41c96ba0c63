#pragma once

#include "tests/support/inputs.hpp"

namespace xsim::test {

/// The YAML of a small NPU with any mix of cores, caches, interconnect and memory.
std::string random_machine(Random& random);
/// The keys of a small op of any kind and precision.
std::string random_op(Random& random);

}  // namespace xsim::test
