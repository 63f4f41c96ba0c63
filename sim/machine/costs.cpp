#include "sim/machine/costs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

Surroundings surroundings_of(const Machine& machine, const Component& component) {
  Count senders = 0;
  for (const Component& front : machine.components) {
    if (!machine.sends_to(front, component)) continue;
    senders +=
        front.role() == Role::interconnect ? front.count : ceil_div(front.count, component.count);
  }
  const Component* behind = machine.behind(component);
  return {.senders = std::max<Count>(1, senders),
          .targets = behind != nullptr ? behind->count : 0,
          .command_window = machine.command_window,
          .is_in_cpu = machine.is_cpu(),
          .is_off_chip = component.is_off_chip()};
}

void warn_of_unused_voltages(Machine& machine, const Technology& technology, const Node& document) {
  if (machine.throttles) return;
  bool any_at_minimum = false;
  bool any_follows_clock = false;
  for (const Component& component : machine.components) {
    const double speed = speed_of(machine, component);
    const bool is_at_minimum = technology.is_at_min_voltage(speed);
    any_at_minimum |= is_at_minimum;
    any_follows_clock |= !is_at_minimum && std::abs(speed - 1) > 1e-9;
  }
  const auto warn = [&](const char* name, const char* cause) {
    if (const Node* key = document.find(name)) {
      machine.caveats.push_back(
          fmt::format("{}: {} has no effect, since {}", key->where.text(), name, cause));
    }
  };
  if (!any_at_minimum) warn("min_voltage", "every clock needs more");
  if (any_follows_clock) return;
  const char* const at_nominal = "the chip runs at its nominal_clock";
  warn("threshold_voltage", any_at_minimum ? "the chip runs at its min_voltage" : at_nominal);
  if (!any_at_minimum) warn("nominal_voltage", at_nominal);
}

}  // namespace

double static_watts(const Machine& machine) {
  double watts = 0;
  for (const Component& component : machine.components)
    watts += real(component.count) * component.costs.static_w.value_or(0);
  return watts;
}

double speed_of(const Machine& machine, const Component& component) {
  // A CPU's pipeline has fewer gates in a stage.
  const double usual_hertz = machine.is_accelerator() ? 1e9 : 3e9;
  const Clock& clock = component.is_off_chip() ? machine.clock : component.clock;
  const std::optional<Clock>& nominal = machine.technology.nominal_clock;
  return clock.hertz() / (nominal ? nominal->hertz() : usual_hertz);
}

void add_costs(Machine& machine, const Node& document) {
  const Technology& technology = machine.technology;
  check_voltages(technology, document);
  warn_of_unused_voltages(machine, technology, document);
  for (Component& component : machine.components) {
    const double speed = speed_of(machine, component);
    component.scaling = technology.scaling(speed);
    component.surroundings = surroundings_of(machine, component);
    const GivenCosts& given = component.given_costs;
    Costs& costs = component.costs;
    if (const auto& model = component.type->pricing.price) costs = model(given.keys, component);
    for (auto& [counter, joules] : costs.joules) {
      if (component.role() <= Role::vector_unit && counter.find("macs") != std::string::npos)
        joules *= machine.stack.operand_activity;
    }
    costs.area_mm2 = given.area_mm2.value_or(costs.area_mm2);
    costs.static_w = given.static_w.value_or(
        costs.static_w.value_or(technology.leakage_at(speed) * costs.area_mm2));
    if (component.can.is_on_chip) {
      const double per_byte = costs.joules.at("load_bytes");
      costs.joules = {{"read_bytes", per_byte}, {"write_bytes", per_byte}};
    }
    if (component.role() == Role::accumulators)
      costs.joules = {{"accumulator_bytes", costs.joules.at("load_bytes")}};
    // The scratchpad has the cells already.
    if (&component == machine.core_store()) costs.static_w = costs.area_mm2 = 0;
  }
}

}  // namespace xsim
