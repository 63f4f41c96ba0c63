#include "sim/studies/calibrate/fitted_config.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/extends.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

bool has_key_from(const Node& node, const fs::path& file) {
  return is_same_file(node.where.source, file) ||
         std::ranges::any_of(node.children,
                             [&](const Node& child) { return has_key_from(child, file); });
}

/// Translates a --set path to its place in the config document.
Override in_document(Override change) {
  std::vector<std::string>& path = change.path;
  if (path.size() == 1 && path[0] == "stack" && change.value.kind == Node::Kind::scalar) {
    path.emplace_back("extends");
  } else if (path.size() == 3 && path[0] == "free") {
    path = {path[0], path[1] + '.' + path[2]};
  } else if (path.size() > 1 && path[0] != "stack" && path[0] != "components" &&
             path[0] != "free" && path[0] != "calibration") {
    path.insert(path.begin(), "components");
  }
  return change;
}

/// Makes a map's `extends` name the same file from within `written`.
void rebase(Node* map, const SearchPath& search_path, const fs::path& written) {
  Node* extends = map != nullptr ? map->find("extends") : nullptr;
  if (extends == nullptr) return;
  const std::string file = find_file(search_path, extends->text, extends->where);
  const fs::path folder = fs::absolute(written).parent_path();
  const auto is_hidden_by = [&](const char* suffix) {
    const fs::path neighbour = folder / (extends->text + suffix);
    return fs::is_regular_file(neighbour) && !is_same_file(neighbour, written);
  };
  if (file == find_bundled(search_path, extends->text) && !is_hidden_by("") &&
      !is_hidden_by(".yaml"))
    return;
  extends->text = fs::proximate(file, folder);
  // A bare name that is also that of the written file would mean the bundled one.
  if (extends->text.find('/') == std::string::npos) extends->text.insert(0, "./");
}

void emit(const Node& node, YAML::Emitter& out) {
  if (node.kind == Node::Kind::map) {
    out << YAML::BeginMap;
    for (const Node& child : node.children) emit(child, out << child.key);
    out << YAML::EndMap;
  } else if (node.kind == Node::Kind::list) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Node& child : node.children) emit(child, out);
    out << YAML::EndSeq;
  } else if (node.kind == Node::Kind::empty) {
    out << YAML::Null;
  } else {
    if (node.key == "extends" || node.key == "name") out << YAML::DoubleQuoted;
    out << node.text;
  }
}

}  // namespace

FittedConfig::FittedConfig(const std::string& original, std::vector<Override> sets)
    : original_(original), changes_(std::move(sets)) {
  if (original == "-")
    throw InputError({"standard input"}, "the fitted config must extend a file; name one");
}

FittedConfig FittedConfig::with_stack(const Node& name) const {
  FittedConfig changed = *this;
  changed.changes_.insert(changed.changes_.begin(), {{"stack"}, name});
  return changed;
}

FittedConfig FittedConfig::with(Override change) const {
  FittedConfig changed = *this;
  changed.changes_.push_back(std::move(change));
  return changed;
}

bool FittedConfig::pins_stack() const {
  const Node changed = document();
  const Node* stack = changed.find("stack");
  return stack != nullptr && stack->find("extends") != nullptr;
}

Node FittedConfig::document() const {
  Node document{Node::Kind::map, "", "", {}, {original_}};
  document.overlay(Node::scalar("version", "1", {}));
  if (is_inline_document(original_)) {
    // There is no file to extend, so its keys are copied.
    Node given = read_yaml_file(original_);
    document.where = given.where;
    for (const Node& key : given.children) in_document({{lower(key.key)}, key}).apply(document);
  } else {
    document.overlay(Node::scalar("extends", original_, {}));
  }
  for (const Override& change : changes_) in_document(change).apply(document);
  return document;
}

Machine FittedConfig::machine() const { return build_machine(document()); }

bool FittedConfig::is_read_from(const fs::path& file) const {
  Node link = document();
  while (const Node* extends = link.find("extends")) {
    const std::string base = find_file(machine_search_path(), extends->text, extends->where);
    if (is_same_file(base, file)) return true;
    link = read_machine_file(base);
  }
  const Node whole = expand_machine(document());
  return std::ranges::any_of(whole.children,
                             [&](const Node& child) { return has_key_from(child, file); });
}

void FittedConfig::write(const Calibration& calibration, const fs::path& path,
                         std::ostream& out) const {
  Node written = document();
  written.take("calibration");
  rebase(&written, machine_search_path(), path);
  rebase(written.find("stack"), stack_search_path(), path);
  if (Node* components = written.find("components")) {
    for (Node& component : components->children) rebase(&component, part_search_path(), path);
  }
  YAML::Emitter yaml;
  emit(written, yaml);
  out << fmt::format(
      "# Fitted by xsim calibrate.\n{}\n"
      "calibration:\n  measurements: {}\n  rows: {}\n  held_out: {}\n  median_error_pct: {:.2f}\n"
      "  low_error_pct: {:.2f}\n  high_error_pct: {:.2f}\n",
      yaml.c_str(), yaml_string(calibration.measurements), calibration.rows, calibration.held_out,
      calibration.median_error_pct, calibration.low_error_pct, calibration.high_error_pct);
}

}  // namespace xsim
