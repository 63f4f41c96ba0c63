#include "sim/machine/extends.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/yaml_reader.hpp"
#include "sim/machine/component/component_type.hpp"
#include "sim/machine/scalesim_config.hpp"

namespace xsim {
namespace {

constexpr std::size_t longest_chain = 64;

/// The files being expanded, outermost first.
using Chain = std::vector<std::filesystem::path>;

Node read_base(const Node& extends, const SearchPath& search_path, Chain& chain) {
  const std::string name = located(extends.where, "extends", [&] { return extends.value(); });
  const std::string path = find_file(search_path, name, extends.where);
  const std::filesystem::path identity = std::filesystem::weakly_canonical(path);
  if (std::ranges::find(chain, identity) != chain.end()) {
    throw InputError(extends.where, "extends: " + quote(name) + " leads back to itself");
  }
  if (chain.size() == longest_chain) throw InputError(extends.where, "extends: nested too deep");
  chain.push_back(identity);
  Node base = read_machine_file(path);
  base.expect_map("the file");
  take_format_version(base);
  return base;
}

Node laid_over(Node base, Node top) {
  for (Node& child : top.children) base.overlay(std::move(child));
  base.key = std::move(top.key);
  base.where = std::move(top.where);
  return base;
}

Node expand_component(Node component, Chain chain) {
  component.expect_map(component.key.empty() ? "a component" : "component " + component.key);
  std::optional<Node> extends = component.take("extends");
  const Node* type = component.find("type");
  if (!extends && type != nullptr && find_component_type(lower(type->text)) == nullptr) {
    const bool is_path = type->text.starts_with('/');
    if (const auto part = is_path ? type->text : find_bundled(part_search_path(), type->text)) {
      extends = Node::scalar("extends", *part, type->where);
      component.take("type");
    }
  }
  if (!extends) return component;
  Node base = read_base(*extends, part_search_path(), chain);
  if (base.find("components") != nullptr) {
    throw InputError(extends->where, "extends: this is a whole machine, not a component");
  }
  return laid_over(expand_component(std::move(base), std::move(chain)), std::move(component));
}

bool is_lone_component(const Node& document, Chain chain) {
  if (document.find("components") != nullptr) return false;
  if (document.find("type") != nullptr) return true;
  const Node* extends = document.find("extends");
  if (extends == nullptr) return false;
  const Node base = read_base(*extends, machine_search_path(), chain);
  return is_lone_component(base, std::move(chain));
}

Node expand_machine(Node document, Chain chain) {
  document.expect_map("the file");
  take_format_version(document);
  if (is_lone_component(document, chain)) {
    const Location where = document.where;
    document.key = "memory";
    Node components{Node::Kind::map, "components", "", {std::move(document)}, where};
    document = Node{Node::Kind::map, "", "", {std::move(components)}, where};
  }
  Node base;
  if (const std::optional<Node> extends = document.take("extends")) {
    Node file = read_base(*extends, machine_search_path(), chain);
    base = expand_machine(std::move(file), std::move(chain));
    base.take("name");
  }
  // A stack that is named replaces the inherited one.
  if (const Node* stack = document.find("stack");
      stack != nullptr && (stack->kind == Node::Kind::scalar || stack->find("extends") != nullptr))
    base.take("stack");
  expand_stack(document);
  if (Node* components = document.find("components")) {
    components->expect_map("components");
    for (Node& component : components->children) {
      // Naming another type or part replaces the inherited component, whose keys may not fit.
      if (Node* inherited = base.find("components")) {
        Node* old = inherited->find(component.key);
        const Node* type = component.find("type");
        const Node* old_type = old != nullptr ? old->find("type") : nullptr;
        const bool retyped = type != nullptr && old_type != nullptr && type->text != old_type->text;
        if (old != nullptr && (retyped || component.find("extends") != nullptr))
          keep_only_wiring(*old);
      }
      component = expand_component(std::move(component), {});
    }
  }
  return laid_over(std::move(base), std::move(document));
}

}  // namespace

void keep_only_wiring(Node& component) {
  std::erase_if(component.children, [](const Node& key) {
    return lower(key.key) != "count" && lower(key.key) != "next";
  });
}

void expand_stack(Node& machine) {
  Node* stack = machine.find("stack");
  if (stack == nullptr) return;
  if (stack->kind == Node::Kind::scalar)
    stack->overlay(Node::scalar("extends", stack->text, stack->where));
  Chain chain;
  while (const std::optional<Node> extends = stack->take("extends")) {
    *stack = laid_over(read_base(*extends, stack_search_path(), chain), std::move(*stack));
    stack->text = chain.back();
  }
}

Node read_machine_file(const std::string& path) {
  return is_scalesim_config(path) ? read_scalesim_config(path) : read_yaml_file(path);
}

Node expand_machine(Node document) { return expand_machine(std::move(document), {}); }
Node expand_component(Node component) { return expand_component(std::move(component), {}); }

}  // namespace xsim
