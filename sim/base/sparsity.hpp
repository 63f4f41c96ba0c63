#pragma once

#include <string>
#include <string_view>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// N:M sparsity: at most `kept` weights in each `block` along k are not zero.
struct Sparsity {
  Count kept = 1;
  Count block = 1;

  [[nodiscard]] bool is_dense() const { return kept == block; }
  [[nodiscard]] std::string text() const {
    return std::to_string(kept) + ':' + std::to_string(block);
  }
  /// How many of `depth` weights are kept.
  [[nodiscard]] Count kept_of(Count depth) const { return ceil_div(product(depth, kept), block); }
  /// The bits that say where in its block a kept weight lies.
  [[nodiscard]] Count index_bits() const {
    return is_dense() ? 0
                      : static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(block - 1)));
  }
};

/// "2:4". Throws ValueError.
Sparsity parse_sparsity(std::string_view text);

}  // namespace xsim
