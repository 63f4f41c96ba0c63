#pragma once

#include <string>
#include <vector>

#include "sim/base/node.hpp"

namespace xsim {

/// Reads a YAML or JSON file. A repeated key is an error, and `<<` merges.
Node read_yaml_file(const std::string& path);
/// Sets the location of every node of a tree that was generated rather than read.
void relocate(Node& node, const Location& where);
Node read_yaml_text(const std::string& text, const std::string& source);

/// Text as a YAML scalar in quotes.
std::string yaml_string(const std::string& text);

/// One `--set A.B=VALUE`.
struct Override {
  std::vector<std::string> path;
  Node value;

  /// Sets the value in `map`, leaving out the first `skipped` parts of the path.
  void apply(Node& map, std::size_t skipped = 0) const;
};

/// `source` names the flag in messages; it defaults to "--set ASSIGNMENT".
Override parse_override(const std::string& assignment, std::string source = "");

/// Removes and checks the optional `version` key of a stored file.
void take_format_version(Node& document);

}  // namespace xsim
