#pragma once

#include "tests/support/inputs.hpp"

namespace xsim::test {

/// The YAML of a small NPU with any mix of cores, caches, interconnect and memory.
std::string random_machine(Random& random);
/// A few cores behind one to three levels of cache, with or without a matrix unit.
std::string random_cpu(Random& random);
/// A few SMs behind a crossbar, with slices of cache before its channels.
std::string random_gpu(Random& random);

/// The keys of a small op of any kind and precision.
std::string random_op(Random& random);
/// The YAML of a tiny LLM, or of a few small ops, some of them repeated.
std::string random_workload(Random& random);
/// The same with sizes up to the largest that a file may give. It may well be invalid.
std::string random_huge_workload(Random& random);

}  // namespace xsim::test
