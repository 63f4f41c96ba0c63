#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/node.hpp"

namespace xsim {

/// A mapper's choices by name: all of them, or those that a user pins.
struct Tiling {
  /// A size or a number of something, or the name of a kernel or a unit.
  using Choice = std::variant<Count, std::string>;
  using Keys = std::vector<std::pair<std::string, Choice>>;
  /// What a choice is to the tile search, which does not know the planners' names.
  enum class Role : std::uint8_t {
    other,
    /// A side of the result's tile, and a tile's extent along the reduction.
    tile_side,
    tile_depth,
    /// The number of parts that the reduction is cut into.
    depth_split,
    /// How the same tiles are buffered or ordered.
    schedule
  };

  Keys keys;
  Location where{};
  /// One for each of `keys`.
  std::vector<Role> roles{};

  /// From a map of scalars. Throws InputError.
  static Tiling read(const Node& map);
  Tiling& set(std::string key, Choice choice, Role role = Role::other);
  [[nodiscard]] const Choice* find(std::string_view key) const;
  /// The first key of that role, or null.
  [[nodiscard]] const Keys::value_type* with_role(Role role) const;
  /// Whether it agrees with `pins` on every key that both have.
  [[nodiscard]] bool agrees_with(const Tiling& pins) const;
  /// What stands between the braces in YAML.
  [[nodiscard]] std::string text() const;
};

std::string text_of(const Tiling::Choice& choice);
/// The tilings of an op's tasks, on one line.
std::string text_of(std::span<const Tiling> tilings);

}  // namespace xsim
