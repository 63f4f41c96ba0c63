#pragma once

#include "sim/ir/tile/trace.hpp"

namespace xsim {

enum class Variation { addresses, sizes, control };

/// What changes from one iteration to the next of the loop at `at` in a trace's main program.
Variation variation_in(const Trace& trace, std::size_t at);
/// The maximum relative change in the launches' sizes over the iterations of that loop.
double spread_of_sizes(const Trace& trace, std::size_t at, std::vector<Count> variables, Count from,
                       Count step, Count iterations);

}  // namespace xsim
