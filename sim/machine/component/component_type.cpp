#include "sim/machine/component/component_type.hpp"

#include <algorithm>
#include <map>

namespace xsim {
namespace {

std::map<std::string, ComponentType, std::less<>>& registry() {
  static std::map<std::string, ComponentType, std::less<>> types;
  return types;
}

}  // namespace

void register_component_type(ComponentType type) {
  const std::string name = type.name;
  registry().emplace(name, std::move(type));
}

const ComponentType* find_component_type(std::string_view name) {
  const auto found = registry().find(name);
  return found == registry().end() ? nullptr : &found->second;
}

std::vector<const ComponentType*> component_types() {
  std::vector<const ComponentType*> types;
  for (const auto& [name, type] : registry()) types.push_back(&type);
  std::ranges::stable_sort(types, {}, &ComponentType::role);
  return types;
}

std::vector<std::string> component_type_names() {
  std::vector<std::string> names;
  for (const ComponentType* type : component_types()) names.push_back(type->name);
  return names;
}

}  // namespace xsim
