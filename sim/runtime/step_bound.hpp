#pragma once

#include <span>

#include "sim/base/result.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Each op's bound assumes the whole of the caches, but a step's ops share them. This adds the
/// extra memory reads of `steps` steps to the ops where they cost least, so the times bound the
/// steps and no longer each op. `old_bytes` has each op's weights and KV cache, over all its runs.
void share_caches(const Machine& machine, Count steps, std::span<const double> old_bytes,
                  std::span<OpResult> ops);

}  // namespace xsim
