#pragma once

#include "sim/base/timeline.hpp"
#include "sim/runtime/timeline/scope_tree.hpp"

namespace xsim {

/// Adds the scopes in `window` and a counter of `memory`'s mean bandwidth in each, in at most
/// `events` events. Outer levels come first. Returns false if some were left out.
bool draw_scopes(const Span& whole, const Interval& window, bool unfolds, Count events,
                 const std::string& memory, Timeline& timeline);

}  // namespace xsim
