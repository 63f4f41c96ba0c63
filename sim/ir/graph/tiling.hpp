#pragma once

#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/node.hpp"

namespace xsim {

/// A mapper's choices by name: all of them, or those that a user pins.
struct Tiling {
  std::vector<std::pair<std::string, std::string>> keys;
  Location where{};

  /// From a map of scalars. Throws InputError.
  static Tiling read(const Node& map);
  Tiling& set(std::string key, std::string word);
  Tiling& set(std::string key, Count value) { return set(std::move(key), std::to_string(value)); }
  [[nodiscard]] const std::string* find(std::string_view key) const;
  /// Whether it agrees with `pins` on every key that both have.
  [[nodiscard]] bool agrees_with(const Tiling& pins) const;
  /// What stands between the braces in YAML.
  [[nodiscard]] std::string text() const;
};

}  // namespace xsim
