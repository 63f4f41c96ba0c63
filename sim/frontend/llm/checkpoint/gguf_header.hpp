#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

struct GgufTensor {
  std::string name;
  /// The contiguous dimension first.
  std::vector<Count> shape;
  std::uint32_t type = 0;
};

/// What a GGUF file has before its tensors' data.
struct GgufHeader {
  static constexpr Count max_bytes = Count{64} << 20;
  /// Of keys, and of tensors.
  static constexpr Count max_entries = 1 << 17;

  /// Integers, flags and short texts. An array stands as "an array".
  std::map<std::string, std::string> metadata;
  /// The arrays of integers or flags that are short enough to have a value for each layer.
  std::map<std::string, std::vector<Count>> lists;
  std::vector<GgufTensor> tensors;

  /// 0 if the metadata lacks `key`. Throws ValueError unless it is a count up to `maximum`.
  [[nodiscard]] Count count(const std::string& key, Count maximum) const;
};

/// Reads versions 2 and 3, little-endian. Throws InputError.
GgufHeader read_gguf_header(const std::string& path);

}  // namespace xsim
