#pragma once

#include "sim/studies/common/varied_key.hpp"

namespace xsim {

/// One axis of a design space.
struct GridAxis {
  /// A key as for `--set`, or several with commas between them, which take each value together.
  std::string name;
  std::vector<Node> values;
  Location where;

  [[nodiscard]] std::vector<Override> changes_to(const Node& value) const;
};

// Both spell out ranges, and throw InputError.
/// From `KEY=VALUE,VALUE,...`.
GridAxis parse_grid_axis(const std::string& text);
/// From an entry of a sweep file's `vary`.
GridAxis read_grid_axis(const Node& entry);

}  // namespace xsim
