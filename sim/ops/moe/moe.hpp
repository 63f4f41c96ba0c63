#pragma once

#include "sim/ops/pool/pool.hpp"

namespace xsim {

/// Adds up the results of each token's experts, which lie in a row.
inline PoolTask combine_experts(Count tokens, Count per_token, Count width) {
  return {{1, width, {product(tokens, per_token), per_token, per_token}, {}},
          VectorFunction::accumulate};
}

}  // namespace xsim
