#include "sim/frontend/llm/family.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {
namespace {

Node read_family(const std::string& name) {
  Node file = read_yaml_file(find_bundled(family_search_path(), name).value_or(name));
  take_format_version(file);
  const std::optional<Node> extends = file.take("extends");
  if (!extends) return file;
  Node base = read_family(extends->text);
  for (Node& section : file.children) base.overlay(std::move(section));
  return base;
}

}  // namespace

Family::Family(const Node& keys) {
  const Node* type = keys.find("model_type");
  const std::string name = type != nullptr ? lower(trim(type->text)) : "llama";
  if (const std::vector<std::string> known = names();
      type != nullptr && std::ranges::count(known, name) == 0) {
    throw InputError(type->where, fmt::format("model_type {} is not supported; xsim builds {}",
                                              quote(type->text), fmt::join(known, ", ")));
  }
  if (const Node* built = keys.find("architectures");
      type == nullptr && built != nullptr && !lower(built->flow_text()).starts_with("[llama"))
    throw InputError(built->where,
                     "the architecture " + quote(built->flow_text()) + " needs a model_type");
  Node file = read_family(name);
  reads_ = file.take("reads").value_or(Node());
  defaults_ = file.take("defaults").value_or(Node());
}

std::vector<std::string> Family::names() { return bundled_names(family_search_path()); }

std::vector<std::string> Family::renamed_keys() {
  std::vector<std::string> keys;
  for (const std::string& name : names()) {
    const Family family(Node().set("model_type", name));
    for (const Node& read : family.reads_.children) {
      if (read.kind != Node::Kind::empty) keys.push_back(read.key);
    }
  }
  return keys;
}

void Family::rename(Node& keys) const {
  for (const Node& read : reads_.children) {
    if (read.kind == Node::Kind::empty) continue;
    std::optional<Node> key = keys.take(read.key);
    if (!key) continue;
    for (const std::string& name : read.values()) {
      key->key = name;
      keys.overlay(*key);
    }
  }
}

Node Family::keys_of_config(const Node& config) const {
  Node keys = Node::map(config.key, config.where);
  // A model of text and images nests the decoder's keys.
  for (const Node* map : {&config, config.find("text_config")}) {
    if (map == nullptr) continue;
    for (const Node& key : map->children) {
      if (reads_.find(key.key) != nullptr || (map == &config && lower(key.key) == "model_type"))
        keys.overlay(key);
    }
  }
  rename(keys);
  return keys;
}

void Family::complete(Node& keys) const {
  for (const Node& key : defaults_.children) {
    if (keys.find(key.key) == nullptr) keys.children.push_back(key);
  }
  std::erase_if(keys.children, [](const Node& key) { return key.kind == Node::Kind::empty; });
}

}  // namespace xsim
