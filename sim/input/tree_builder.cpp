#include "sim/input/tree_builder.hpp"

#include <fmt/core.h>

#include "sim/base/input_file.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr std::size_t max_values = 1'000'000;
constexpr std::size_t max_keys = 10'000;
/// A checkpoint's quantisation may have a key for each of its matrices.
constexpr std::size_t max_inner_json_keys = 250'000;
constexpr const char* too_many_values = "the file has over a million values";

}  // namespace

void TreeBuilder::open(Node::Kind kind, const Location& where) {
  if (open_.size() == max_nesting) throw InputError(where, nesting_too_deep);
  open_.push_back({make(kind, where)});
}

Node TreeBuilder::close() {
  Open finished = std::move(open_.back());
  open_.pop_back();
  if (syntax_ == Syntax::json) return std::move(finished.node);
  if (const std::optional<Node> merged = finished.node.take("<<")) finished.merge(*merged);
  return std::move(finished.node);
}

Node TreeBuilder::scalar(std::string text, const Location& where) {
  Node node = make(Node::Kind::scalar, where);
  node.text = std::move(text);
  return node;
}

Node TreeBuilder::null(const Location& where) { return make(Node::Kind::empty, where); }

void TreeBuilder::add(Node node) {
  if (open_.empty()) {
    root_ = std::move(node);
    return;
  }
  Open& parent = open_.back();
  if (parent.node.kind == Node::Kind::list) {
    node.key.clear();
    parent.node.children.push_back(std::move(node));
  } else if (parent.key) {
    node.key = parent.key->text;
    node.where = parent.key->where;
    parent.node.children.push_back(std::move(node));
    parent.key.reset();
  } else {
    if (node.kind != Node::Kind::scalar) throw InputError(node.where, "a key must be plain text");
    const bool is_inner_json = syntax_ == Syntax::json && open_.size() > 1;
    const std::string name = is_inner_json ? node.text : lower(node.text);
    if (!parent.note_key(name, node.where, is_inner_json ? max_inner_json_keys : max_keys)) {
      throw InputError(node.where, fmt::format("repeated key {}; it is first set on line {}",
                                               quote(node.text), parent.lines.at(name)));
    }
    parent.key = std::move(node);
  }
}

Node TreeBuilder::make(Node::Kind kind, const Location& where) {
  if (++values_ > max_values) throw InputError(where, too_many_values);
  Node node;
  node.kind = kind;
  node.where = where;
  return node;
}

void TreeBuilder::count_copy(const Node& node, std::size_t depth, const Location& where) {
  if (++values_ > max_values) throw InputError(where, too_many_values);
  copied_bytes_ += node.key.size() + node.text.size();
  if (copied_bytes_ > largest_text_file)
    throw InputError(where, "the file's aliases stand for over 16 MiB");
  if (depth == max_nesting && !node.children.empty()) throw InputError(where, nesting_too_deep);
  for (const Node& child : node.children) count_copy(child, depth + 1, where);
}

bool TreeBuilder::Open::note_key(const std::string& name, const Location& where,
                                 std::size_t limit) {
  const bool is_new = lines.emplace(name, where.line).second;
  if (lines.size() > limit) throw InputError(where, "the map has too many keys");
  return is_new;
}

void TreeBuilder::Open::merge(const Node& merged) {
  if (merged.kind == Node::Kind::list) {
    for (const Node& each : merged.children) merge(each);
    return;
  }
  merged.expect_map("what << merges");
  for (const Node& child : merged.children) {
    if (note_key(lower(child.key), child.where, max_keys)) node.children.push_back(child);
  }
}

void check_number_of_values(std::string_view text, const std::string& source) {
  std::size_t marks = 0;
  char last = ' ';
  for (const char letter : text) {
    const bool is_mark = letter == ',' || letter == ':' || letter == '[' || letter == '{' ||
                         letter == '&' || (last == '-' && letter == ' ');
    if (is_mark && ++marks > max_values) throw InputError({source}, too_many_values);
    last = letter;
  }
}

}  // namespace xsim
