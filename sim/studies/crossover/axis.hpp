#pragma once

#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/studies/common/varied_key.hpp"

namespace xsim {

/// The key along which a search runs, and its range in whole numbers of its unit.
struct Axis : VariedKey {
  KeyScope scope = KeyScope::op;
  Count from = 1;
  Count to = 1;
  /// Empty for a count.
  std::string unit{};

  [[nodiscard]] std::string text(Count value) const {
    return std::to_string(value) + (unit.empty() ? "" : " " + unit);
  }
  [[nodiscard]] Override at(Count value) const { return set_to(text(value)); }
  /// Whether the axis changes this op of a list.
  [[nodiscard]] bool is_size_of(const Node& op) const;
};

/// Reads KEY=FROM..TO. An empty text gives the usual axis of this workload.
Axis parse_axis(std::string text, const Node& workload);

}  // namespace xsim
