#pragma once

#include <span>

#include "sim/base/result.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// An op's own bound may give it all of the caches, but the ops of a step share them. This adds the
/// reads from memory that `steps` steps need beyond those bounds, where they cost least. The times
/// then bound the steps, and no longer each op. `old_bytes` has each op's weights and KV cache,
/// over all of its runs.
void share_caches(const Machine& machine, Count steps, std::span<const double> old_bytes,
                  std::span<OpResult> ops);

}  // namespace xsim
