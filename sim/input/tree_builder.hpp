#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/node.hpp"

namespace xsim {

constexpr std::size_t max_nesting = 64;
constexpr const char* nesting_too_deep = "the nesting is too deep";

/// Builds Nodes from a parser's events, within the limits of a YAML or JSON file. A repeated key is
/// an error. Throws InputError.
class TreeBuilder {
 public:
  /// In YAML, `<<` merges. Keys that differ only in case are the same, but for JSON's inner maps,
  /// which may hold a model's labels.
  enum class Syntax { yaml, json };

  explicit TreeBuilder(Syntax syntax) : syntax_(syntax) {}

  /// Starts a map or a list.
  void open(Node::Kind kind, const Location& where);
  /// Ends the open map or list, and returns it for `add`.
  Node close();
  Node scalar(std::string text, const Location& where);
  Node null(const Location& where);
  /// Adds an item, a key, or the value of the last key.
  void add(Node node);

  /// A few aliases can stand for a tree of any size, so a copy is counted before it is made.
  void count_copy(const Node& node, const Location& where) {
    count_copy(node, open_.size(), where);
  }

  Node take_root() { return std::move(root_); }

 private:
  struct Open {
    Node node;
    std::optional<Node> key{};
    /// The line of each key, by its normalised spelling.
    std::map<std::string, std::int64_t> lines{};

    /// Returns whether the key is new.
    bool note_key(const std::string& name, const Location& where, std::size_t limit);
    void merge(const Node& merged);
  };

  Node make(Node::Kind kind, const Location& where);
  void count_copy(const Node& node, std::size_t depth, const Location& where);

  Syntax syntax_;
  std::vector<Open> open_;
  Node root_;
  std::size_t values_ = 0;
  std::size_t copied_bytes_ = 0;
};

/// yaml-cpp takes seconds over a million values, and scans all that stands in brackets before it
/// reports any, which may take gigabytes. So the marks that start a value are counted first.
void check_number_of_values(std::string_view text, const std::string& source);

}  // namespace xsim
