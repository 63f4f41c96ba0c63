#include "sim/report/page/context.hpp"

#include "sim/base/text.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/report/json.hpp"

namespace xsim {
namespace {

constexpr std::array role_names{"unit",         "unit",   "scratchpad", "scratchpad",  "cache",
                                "interconnect", "memory", "link",       "accumulators"};

Json component_json(const Machine& machine, const Component& component) {
  Json entry{{"name", component.name},
             {"type", component.type->name},
             {"role", name_in(role_names, component.role())},
             {"instances", component.count}};
  if (const Component* next = machine.behind(component);
      next != nullptr && next != machine.core_store())
    entry["next"] = next->name;
  if (component.role() > Role::vector_unit && !component.is_default)
    entry["peak_gb_s"] = machine.bandwidth_of(component) / 1e9;
  return entry;
}

Json peaks_json(const Machine& machine) {
  Json peaks = Json::array();
  for (const Role role : {Role::matrix_unit, Role::vector_unit}) {
    const bool is_vector = role == Role::vector_unit;
    for (std::size_t i = 0; i < dtypes.size(); ++i) {
      const auto dtype = static_cast<Dtype>(i);
      const double flops = is_vector ? machine.peak_vector_flops(dtype) : machine.peak_flops(dtype);
      if (flops > 0 && is_multiplied(dtype))
        peaks.push_back({{"unit", unit_on(machine, {is_vector, dtype}).name},
                         {"is_vector", is_vector},
                         {"dtype", info(dtype).name},
                         {"tflop_s", flops / 1e12}});
    }
  }
  return peaks;
}

}  // namespace

std::string page_context(std::span<const Machine> machines, const std::vector<std::string>& flags) {
  Json list = Json::array();
  for (const Machine& machine : machines) {
    Json components = Json::array();
    for (const Component& component : machine.components)
      if (&component != machine.core_store())
        components.push_back(component_json(machine, component));
    list.push_back({{"components", components}, {"peaks", peaks_json(machine)}});
  }
  return json_text({{"machines", list}, {"flags", flags}});
}

}  // namespace xsim
