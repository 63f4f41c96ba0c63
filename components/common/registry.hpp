#pragma once

#include <memory>

#include "components/common/module.hpp"
#include "sim/machine/component/component_type.hpp"

namespace xsim {

using ModuleFactory =
    std::function<std::unique_ptr<Module>(const Placement&, const std::any& config)>;

void register_module(ComponentType type, ModuleFactory factory);
std::unique_ptr<Module> make_module(const ComponentType& type, const Placement& placement,
                                    const std::any& config);

/// One of these in a component's source file makes its `type` usable in configs.
template <class Model, class Config>
struct Registered {
  explicit Registered(ComponentType type) {
    register_module(std::move(type), [](const Placement& placement, const std::any& config) {
      return std::make_unique<Model>(sc_core::sc_gen_unique_name("module"), placement,
                                     std::any_cast<const Config&>(config));
    });
  }
};

}  // namespace xsim
