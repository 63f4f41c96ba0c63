#pragma once

#include <string>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// A workload, as YAML, of so many seeded ops of all kinds that have a native kernel. Each takes
/// from about a microsecond to some milliseconds.
[[nodiscard]] std::string seeded_shapes(Count count, Count seed, bool has_library);

}  // namespace xsim
