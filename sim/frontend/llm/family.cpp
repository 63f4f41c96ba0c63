#include "sim/frontend/llm/family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/checkpoint/checkpoint.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {
namespace {

constexpr std::size_t max_family_files = 16;

/// Every bundled family's file, by name.
const std::map<std::string, Node>& bundled_families() {
  static const auto files = [] {
    std::map<std::string, Node> all;
    for (const std::string& name : Family::names())
      all[name] = read_yaml_file(find_bundled(family_search_path(), name).value_or(name));
    return all;
  }();
  return files;
}

std::optional<std::string> bundled_family(std::string name) {
  // The language model inside a model of text and images has the name of the whole, with this.
  if (name.ends_with("_text")) name.resize(name.size() - 5);
  if (name.find('/') != std::string::npos || name.ends_with(".yaml")) return std::nullopt;
  if (auto path = find_bundled(family_search_path(), name)) return path;
  for (const auto& [family, file] : bundled_families()) {
    const Node* aliases = file.find("aliases");
    if (aliases != nullptr && std::ranges::count(aliases->values(), name) > 0)
      return file.where.source;
  }
  return std::nullopt;
}

std::string family_file(const Node& type) {
  const std::string name(trim(located(type.where, type.key, [&] { return type.value(); })));
  if (const auto path = bundled_family(lower(name))) return *path;
  const std::filesystem::path folder =
      type.where.line > 0 ? std::filesystem::path(type.where.source).parent_path() : "";
  const std::string path = folder / (name.ends_with(".yaml") ? name : name + ".yaml");
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return path;
  if (name.ends_with(".yaml"))
    throw InputError(type.where, fmt::format("{}: there is no file {}", type.key, quote(path)));
  if (type.key == "extends")
    throw InputError(type.where, "extends: " + unknown_name("family", name, Family::names()));
  throw InputError(type.where,
                   fmt::format("model_type {} is not supported; if it is like one of these, set "
                               "llm.model_type to that, or to a family's file of your own: {}",
                               quote(name), fmt::join(Family::names(), ", ")));
}

/// Calls `visit` for each switch, with those inside the cases of others.
template <class Visit>
void for_each_switch(const Node& switches, const Visit& visit) {
  for (const Node& each : switches.children) {
    visit(each);
    for (const Node& choice : each.children) {
      if (const Node* inner = choice.find("switches")) for_each_switch(*inner, visit);
    }
  }
}

/// Only a switch that is among `written`, or inside one that is, changes a `stored` key.
void apply_switches(const Node& switches, Node& keys, const Node& stored, const Node& written) {
  for (const Node& each : switches.children) {
    const Node* given = keys.find(each.key);
    if (given == nullptr || given->kind == Node::Kind::empty) continue;
    const Node* choice = each.find(given->flow_text());
    if (choice == nullptr) choice = each.find("otherwise");
    if (choice == nullptr) {
      std::vector<std::string> known;
      known.reserve(each.children.size());
      for (const Node& other : each.children) known.push_back(other.key);
      throw InputError(given->where,
                       fmt::format("{} {} is not supported; xsim builds {}", each.key,
                                   quote(given->flow_text()), fmt::join(known, ", ")));
    }
    const Node none;
    const Node& kept = written.find(each.key) != nullptr ? none : stored;
    for (const Node& key : choice->children) {
      if (key.key == "switches") {
        apply_switches(key, keys, kept, written);
      } else if (key.key == each.key || kept.find(key.key) == nullptr) {
        keys.overlay(key);
      }
    }
  }
}

Accepts<Node> accepts_map() {
  return {"a map", [](const Node& node) {
            node.expect_map(node.key);
            return node;
          }};
}

}  // namespace

const Schema<Family>& Family::schema() {
  static const auto keys =
      Schema<Family>()
          .required("extends", &Family::extends_, accepts::node("a name or a path"),
                    "The family to start from. With nothing else, the file is an alias of it.")
          .derived("reads", &Family::reads_, accepts_map(), "none",
                   "The keys of a config.json that count, each with the model's keys that it sets "
                   "if those have other names.")
          .derived("switches", &Family::switches_, accepts_map(), "none",
                   "Keys of a config.json with a map of their values, each to the keys that it "
                   "sets. Any other value takes the case `otherwise`, or else is refused.")
          .derived("defaults", &Family::defaults_, accepts_map(), "none",
                   "The values of the keys that a model leaves out.")
          .derived("config_defaults", &Family::config_defaults_, accepts_map(), "none",
                   "The same for a config.json alone, where xsim's own files derive the key.")
          .derived(
              "modules", &Family::modules_, accepts_map(), "none",
              "The names that a quantization_config has for the `layers`, and for each matrix.")
          .derived("aliases", &Family::aliases_, accepts::node("a list"), "none",
                   "Further names of a bundled family.");
  return keys;
}

const std::vector<Parameter>& Family::parameters() { return schema().parameters(); }

Family::Family(const Node& type) {
  Node merged = Node::map("", type.where);
  std::vector<Node> chain;
  for (const Node* name = &type; name != nullptr; name = chain.back().find("extends")) {
    if (files_.size() == max_family_files)
      throw InputError(name->where, "extends: this leads back to itself");
    Node file = read_yaml_file(files_.emplace_back(family_file(*name)));
    file.expect_map("a family");
    take_format_version(file);
    // Only the bundled root extends nothing.
    if (file.find("extends") == nullptr && files_.back() != bundled_family("decoder"))
      throw InputError(file.where, "a family needs `extends`, such as `extends: decoder`");
    check_keys(file, "family", {&parameters()});
    chain.push_back(std::move(file));
  }
  std::ranges::reverse(chain);
  for (Node& file : chain) {
    // A family's own default also goes before the one that its base has for a config.json.
    if (Node* inherited = merged.find("config_defaults");
        inherited != nullptr && file.find("defaults") != nullptr) {
      for (const Node& key : file.find("defaults")->children) inherited->take(key.key);
    }
    for (Node& section : file.children) merged.overlay(std::move(section));
  }
  merged.set("extends", "");
  schema().assign(*this, merged, "family");
  check_targets();
  std::vector<std::string> roles(matrix_role_names.begin(), matrix_role_names.end());
  roles.emplace_back("layers");
  for (const Node& module : modules_.children) {
    if (std::ranges::count(roles, module.key) == 0)
      throw InputError(module.where, unknown_name("matrix", module.key, roles));
    if (module.flow_text().size() > 400) throw InputError(module.where, "these names are too long");
  }
  if (modules_.find("layers") == nullptr) modules_.set("layers", "model.layers");
}

void Family::check_targets() const {
  Model scratch;
  const auto check = [&](const Node& key) {
    if (has_switch(key.key)) return;
    const auto found = std::ranges::find(model_parameters(), lower(key.key), &Parameter::name);
    if (found == model_parameters().end())
      throw InputError(key.where, unknown_name("model key", key.key, names_in(model_parameters())));
    if (key.kind != Node::Kind::empty)
      located(key.where, key.key, [&] { found->assign(&scratch, key); });
  };
  for (const Node& read : reads_.children) {
    const std::vector<std::string> targets = located(read.where, read.key, [&] {
      return read.kind == Node::Kind::empty ? std::vector{read.key} : read.values();
    });
    for (const std::string& target : targets)
      check({Node::Kind::empty, target, "", {}, read.where});
  }
  for (const Node* defaults : {&defaults_, &config_defaults_})
    std::ranges::for_each(defaults->children, check);
  for_each_switch(switches_, [&](const Node& each) {
    each.expect_map("a switch");
    for (const Node& choice : each.children) {
      choice.expect_map("a switch's case");
      for (const Node& key : choice.children) {
        if (key.key != "switches") check(key);
      }
    }
  });
}

std::vector<std::string> Family::names() { return bundled_names(family_search_path()); }

const std::vector<std::pair<std::string, std::string>>& Family::own_keys() {
  static const auto keys = [] {
    std::vector<std::pair<std::string, std::string>> all;
    for (const auto& [name, file] : bundled_families()) {
      if (const Node* reads = file.find("reads")) {
        for (const Node& read : reads->children) {
          if (read.kind != Node::Kind::empty) all.emplace_back(read.key, read.flow_text());
        }
      }
      if (const Node* switches = file.find("switches"))
        for_each_switch(*switches, [&](const Node& each) { all.emplace_back(each.key, "switch"); });
    }
    return all;
  }();
  return keys;
}

bool Family::reads(const std::string& key) const {
  return has_switch(key) || reads_.find(key) != nullptr;
}

bool Family::has_switch(const std::string& key) const {
  bool is_switch = false;
  for_each_switch(switches_, [&](const Node& each) { is_switch |= each.key == key; });
  return is_switch;
}

void Family::rename(Node& keys) const {
  // All are taken first, since one's new name may be another's old one.
  std::vector<Node> renamed;
  for (const Node& read : reads_.children) {
    if (read.kind == Node::Kind::empty) continue;
    const std::optional<Node> key = keys.take(read.key);
    if (!key) continue;
    for (const std::string& name : read.values()) renamed.emplace_back(*key).key = name;
  }
  for (Node& key : renamed) {
    const Node* other = keys.find(key.key);
    // A flag goes before a file, whichever name each of them uses.
    if (other != nullptr && other->where.line == 0 && key.where.line > 0) continue;
    if (key.kind != Node::Kind::empty || other == nullptr) keys.overlay(std::move(key));
  }
}

void Family::complete(Node& keys, bool is_config, const Node& stored, const Node& written) const {
  for (const Node* defaults : {is_config ? &config_defaults_ : &defaults_, &defaults_}) {
    for (const Node& key : defaults->children) {
      if (keys.find(key.key) == nullptr) keys.children.push_back(key);
    }
  }
  apply_switches(switches_, keys, stored, written);
  for_each_switch(switches_, [&](const Node& each) {
    if (reads_.find(each.key) == nullptr) keys.take(each.key);
  });
}

}  // namespace xsim
