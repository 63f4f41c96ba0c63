#pragma once

#include <algorithm>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::serving {

/// What a sequence keeps on the fullest chip. It is counted in blocks, each of which is as large as
/// `block_tokens` tokens of all layers.
struct KvLayout {
  struct Layers {
    Count bytes_per_token = 0;
    /// They keep only so many tokens; 0 for all.
    Count window = 0;
  };

  Count block_tokens = 16;
  std::vector<Layers> layers{{1, 0}};
  /// Of recurrent layers.
  Count state_bytes = 0;

  /// Whether each block holds its tokens for good, so that sequences can share it.
  [[nodiscard]] bool is_shareable() const {
    return state_bytes == 0 && std::ranges::none_of(layers, &Layers::window);
  }

  [[nodiscard]] Count block_bytes() const {
    Count bytes = 0;
    for (const Layers& some : layers) bytes += some.bytes_per_token * block_tokens;
    return bytes > 0 ? bytes : state_bytes;
  }

  [[nodiscard]] Count bytes_for(Count tokens) const {
    const Count paged = round_up(tokens, block_tokens);
    Count bytes = state_bytes;
    // A window's two ends lie inside blocks.
    for (const auto& [each, window] : layers)
      bytes += each * (window > 0 ? std::min(paged, round_up(window, block_tokens) + block_tokens)
                                  : paged);
    return bytes;
  }

  [[nodiscard]] Count blocks_for(Count tokens) const {
    return ceil_div(bytes_for(tokens), block_bytes());
  }
};

}  // namespace xsim::serving
