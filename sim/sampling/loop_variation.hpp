#pragma once

#include "sim/ir/tile/trace.hpp"

namespace xsim {

enum class Variation { addresses, sizes, control };

/// What changes from one turn to the next of the loop at `at` in a trace's main program.
Variation variation_in(const Trace& trace, std::size_t at);
/// By what share the launches' sizes differ, at most, over the `turns` of that loop.
double spread_of_sizes(const Trace& trace, std::size_t at, std::vector<Count> variables, Count from,
                       Count step, Count iterations);

}  // namespace xsim
