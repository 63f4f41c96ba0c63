#pragma once

#include "sim/frontend/llm/checkpoint/gguf_keys.hpp"

namespace xsim {

struct GgufModel : GgufKeys {
  Checkpoint checkpoint;
  /// The values of all its tensors.
  Count parameters = 0;
};

/// Reads the header of a file, and those of its further parts if it is split. Throws InputError.
GgufModel read_gguf_model(const std::string& path);

}  // namespace xsim
