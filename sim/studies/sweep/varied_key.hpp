#pragma once

#include "sim/input/yaml_reader.hpp"

namespace xsim {

/// One axis of a design space.
struct VariedKey {
  /// A key as for `--set`, or several with commas between them, which take each value together.
  std::string name;
  std::vector<Node> values;
  Location where;

  [[nodiscard]] std::vector<Override> changes_to(const Node& value) const;
};

// Both spell out ranges, and throw InputError.
/// From `KEY=VALUE,VALUE,...`.
VariedKey parse_varied_key(const std::string& text);
/// From an entry of a sweep file's `vary`.
VariedKey read_varied_key(const Node& entry);

}  // namespace xsim
