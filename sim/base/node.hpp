#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/error.hpp"

namespace xsim {

/// A parsed document in which every value knows where it was written.
struct Node {
  enum class Kind { empty, scalar, map, list };

  Kind kind = Kind::empty;
  /// Its key in the map that holds it.
  std::string key;
  std::string text;
  std::vector<Node> children;
  Location where;

  static Node scalar(std::string key, std::string text, Location where);

  static Node map(std::string key, Location where, std::vector<Node> children = {});
  static Node list(std::string key, const std::vector<std::string>& texts, const Location& where);

  /// The child with this key, or else with the same in another letter case.
  [[nodiscard]] const Node* find(std::string_view child_key) const;
  Node* find(std::string_view child_key);
  /// Removes a child and returns it.
  std::optional<Node> take(std::string_view child_key);
  /// Adds `child`. Over an existing one, maps merge key by key and anything else replaces it.
  void overlay(Node child);

  /// Sets a scalar, which gets this map's place.
  Node& set(std::string child_key, std::string child_text);

  /// The text of a scalar; throws ValueError for anything else.
  [[nodiscard]] const std::string& value() const;
  /// A scalar's text, or the scalars of a list.
  [[nodiscard]] std::vector<std::string> values() const;
  /// Throws InputError unless this is a map (or empty).
  void expect_map(std::string_view subject) const;
  /// On one line, as YAML.
  [[nodiscard]] std::string flow_text() const;
};

}  // namespace xsim
