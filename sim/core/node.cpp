#include "sim/core/node.hpp"

#include <algorithm>
#include <utility>

namespace xsim {

Node Node::scalar(std::string key, std::string text, Location where) {
  return {Kind::scalar, std::move(key), std::move(text), {}, std::move(where)};
}

const Node* Node::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

std::optional<Node> Node::take(std::string_view child_key) {
  const auto found = std::ranges::find(children, child_key, &Node::key);
  if (found == children.end()) return std::nullopt;
  Node child = std::move(*found);
  children.erase(found);
  return child;
}

void Node::overlay(Node child) {
  kind = Kind::map;
  Node* existing = find(child.key);
  if (existing == nullptr) {
    children.push_back(std::move(child));
  } else if (existing->kind == Kind::map && child.kind == Kind::map) {
    for (Node& grandchild : child.children) existing->overlay(std::move(grandchild));
  } else {
    *existing = std::move(child);
  }
}

const std::string& Node::value() const {
  if (kind == Kind::empty) throw ValueError("has no value");
  if (kind != Kind::scalar) throw ValueError("takes a single value, not a list or a map");
  return text;
}

std::vector<std::string> Node::values() const {
  if (kind != Kind::list) return {value()};
  std::vector<std::string> result;
  result.reserve(children.size());
  for (const Node& child : children) result.push_back(child.value());
  return result;
}

void Node::expect_map(std::string_view subject) const {
  if (kind != Kind::map && kind != Kind::empty) {
    throw InputError(where, std::string(subject) + " must be a map of `key: value` pairs");
  }
}

std::string Node::flow_text() const {
  if (kind != Kind::map && kind != Kind::list) return text;
  std::string result;
  for (const Node& child : children) {
    if (!result.empty()) result += ", ";
    if (kind == Kind::map) result += child.key + ": ";
    result += child.flow_text();
  }
  return kind == Kind::map ? '{' + result + '}' : '[' + result + ']';
}

}  // namespace xsim
