#pragma once

#include <memory>

#include "components/common/module.hpp"
#include "sim/core/component_type.hpp"

namespace xsim {

using ModuleFactory =
    std::function<std::unique_ptr<Module>(const Placement&, const std::any& config)>;

void register_module(ComponentType type, ModuleFactory factory);
std::unique_ptr<Module> make_module(const ComponentType& type, const Placement& placement,
                                    const std::any& config);

/// One of these in a component's source file makes its `type` usable in configs.
/// `Forecasting` takes the model's place in a machine that follows forecasts.
template <class Model, class Config, class Forecasting = Model>
struct Registered {
  explicit Registered(ComponentType type) {
    register_module(std::move(type), [](const Placement& placement, const std::any& config) {
      return placement.follows_forecast ? make<Forecasting>(placement, config)
                                        : make<Model>(placement, config);
    });
  }

 private:
  template <class Kind>
  static std::unique_ptr<Module> make(const Placement& placement, const std::any& config) {
    return std::make_unique<Kind>(sc_core::sc_gen_unique_name("module"), placement,
                                  std::any_cast<const Config&>(config));
  }
};

}  // namespace xsim
