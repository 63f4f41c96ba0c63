#include "sim/base/node.hpp"

#include <algorithm>
#include <utility>

#include "sim/base/text.hpp"

namespace xsim {

Node Node::scalar(std::string key, std::string text, Location where) {
  return {Kind::scalar, std::move(key), std::move(text), {}, std::move(where)};
}

Node Node::map(std::string key, Location where, std::vector<Node> children) {
  return {Kind::map, std::move(key), "", std::move(children), std::move(where)};
}

Node Node::list(std::string key, const std::vector<std::string>& texts, const Location& where) {
  Node node{Kind::list, std::move(key), "", {}, where};
  for (const std::string& text : texts) node.children.push_back(scalar("", text, where));
  return node;
}

const Node* Node::find(std::string_view child_key) const {
  auto found = std::ranges::find(children, child_key, &Node::key);
  if (found == children.end())
    found = std::ranges::find_if(
        children, [&](const Node& child) { return equal_but_for_case(child.key, child_key); });
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view child_key) {
  return const_cast<Node*>(std::as_const(*this).find(child_key));
}

std::optional<Node> Node::take(std::string_view child_key) {
  Node* found = find(child_key);
  if (found == nullptr) return std::nullopt;
  Node child = std::move(*found);
  child.key = child_key;
  children.erase(children.begin() + (found - children.data()));
  return child;
}

Node& Node::set(std::string child_key, std::string child_text) {
  overlay(scalar(std::move(child_key), std::move(child_text), where));
  return *this;
}

void Node::overlay(Node child) {
  kind = Kind::map;
  Node* existing = find(child.key);
  if (existing == nullptr) {
    children.push_back(std::move(child));
  } else if (existing->kind == Kind::map && child.kind == Kind::map) {
    for (Node& grandchild : child.children) existing->overlay(std::move(grandchild));
  } else {
    child.key = std::move(existing->key);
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
