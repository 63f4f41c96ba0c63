#pragma once

#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/node.hpp"

namespace xsim {

/// What a sweep varies, in whole numbers of its unit.
struct Axis {
  enum class Kind { op, llm, hardware };

  std::string name;
  Kind kind = Kind::op;
  Count from = 1;
  Count to = 1;
  /// Empty for a count.
  std::string unit{};
  Location where{};

  [[nodiscard]] std::string text(Count value) const {
    return std::to_string(value) + (unit.empty() ? "" : " " + unit);
  }
  /// Whether it changes this op of a list.
  [[nodiscard]] bool is_size_of(const Node& op) const;
};

/// Reads KEY=FROM..TO. An empty text gives the usual axis of this workload.
Axis parse_axis(std::string text, const Node& workload);
}  // namespace xsim
