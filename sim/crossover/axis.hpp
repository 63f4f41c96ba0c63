#pragma once

#include <string>
#include <vector>

#include "sim/core/arithmetic.hpp"
#include "sim/core/node.hpp"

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
  /// The keys that it sets in an op of a list; none if that op has no such size.
  [[nodiscard]] std::vector<std::string> keys_in(const Node& op) const;
};

/// Reads KEY=FROM..TO. An empty text gives the usual axis of this workload.
Axis parse_axis(std::string text, const Node& workload);
/// The kind of an op of a list, as written.
std::string kind_of(const Node& op);

}  // namespace xsim
