#pragma once

#include <optional>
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
  /// Its runs take seconds, so a wide range is first sampled at every fourfold.
  bool is_costly = false;

  [[nodiscard]] std::string text(Count value) const {
    return std::to_string(value) + (unit.empty() ? "" : " " + unit);
  }
  /// For a reader: "8 MiB".
  [[nodiscard]] std::string shown(Count value) const;
  /// Such as "m=128". A key of `llm` or `serving` goes without that word.
  [[nodiscard]] std::string place(Count value) const;
  /// The ends, and the powers of 2^`octaves` between them, as multiples of `grain`.
  [[nodiscard]] std::vector<Count> spaced_values(double octaves, Count grain) const;
  /// The ends, and powers of two between them; more in a narrow range.
  [[nodiscard]] std::vector<Count> first_values(Count grain) const;
  /// It sets the main memory's peak, by whichever key that memory has for it.
  [[nodiscard]] bool is_bandwidth() const { return name == "bandwidth"; }
  [[nodiscard]] Override at(Count value) const { return set_to(text(value)); }
  /// Whether the axis changes this op of a list.
  [[nodiscard]] bool is_size_of(const Node& op) const;
};

// Both throw InputError.
/// Reads KEY=FROM..TO.
Axis parse_axis(const std::string& text);
/// Checks an axis against the workload, and sets its scope. Without one, gives the workload's usual
/// axis.
Axis axis_in(const Node& workload, std::optional<Axis> axis, bool is_served = false);
/// Whether only a served model has this axis, as the user wrote it.
bool is_serving_axis(const Axis& axis);

}  // namespace xsim
