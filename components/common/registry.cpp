#include "components/common/registry.hpp"

#include <map>

namespace xsim {
namespace {

std::map<std::string, ModuleFactory>& factories() {
  static std::map<std::string, ModuleFactory> by_type;
  return by_type;
}

}  // namespace

void register_module(ComponentType type, ModuleFactory factory) {
  factories().emplace(type.name, std::move(factory));
  register_component_type(std::move(type));
}

std::unique_ptr<Module> make_module(const ComponentType& type, const Placement& placement,
                                    const std::any& config) {
  return factories().at(type.name)(placement, config);
}

}  // namespace xsim
