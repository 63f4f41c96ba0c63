#pragma once

#include "sim/frontend/llm/checkpoint/gguf_tensors.hpp"

namespace xsim {

/// What a GGUF header says of its model, in xsim's own keys.
struct GgufKeys {
  Node keys;
  /// Pairs of a key that the user may set, and one of `keys` that would overrule it.
  std::vector<std::pair<std::string, std::string>> rivals{};

  /// Makes null those of `model`'s keys that would overrule one that the user has `written`.
  void give_way(const Node& written, Node& model) const;
};

/// From the metadata of `architecture`, and from which tensors there are. Throws ValueError.
GgufKeys gguf_keys(const GgufHeader& header, const std::string& architecture,
                   const GgufTensors& tensors, const Location& where);

}  // namespace xsim
