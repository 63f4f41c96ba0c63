#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace xsim {

std::string lower(std::string_view text);
bool equal_but_for_case(std::string_view one, std::string_view other);
std::string_view trim(std::string_view text);

/// Replaces each no-break space by a space.
std::string with_plain_spaces(std::string_view text);
/// The non-empty pieces of `text` between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Appends `line` unless it is empty or there already.
void add_once(std::vector<std::string>& lines, const std::string& line);

/// User text made safe for a terminal: control characters become escapes.
std::string printable(std::string_view text);

/// User text for a message: printable, in quotes, and cut if it is long.
std::string quote(std::string_view text);

/// The `name` of each entry of a table, for a list of choices.
template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

/// The name of an enum's value, from a list in the enum's order.
template <class Names, class Enum>
std::string name_in(const Names& names, Enum value) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

}  // namespace xsim
