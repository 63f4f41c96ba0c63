#include "sim/studies/calibrate/free_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/compile/backends/backend.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/extends.hpp"

namespace xsim {
namespace {

Node usual_free(const Machine& machine) {
  Node free;
  const auto add = [&](const std::string& key, const std::string& low, const std::string& high) {
    free.overlay(Node::list(key, {low, high}, machine.where));
  };
  // From half to twice what the config has.
  const auto add_around = [&](const Component* owner, const std::string& name, bool is_delay) {
    const Setting* setting =
        owner != nullptr ? VariedKey{owner->name + '.' + name}.setting_in(machine) : nullptr;
    if (setting == nullptr || owner->is_default || std::isdigit(setting->text.front()) == 0) return;
    const Count value =
        is_delay ? owner->clock.cycles(parse_delay(setting->text)) : parse_count(setting->text);
    const std::string unit = is_delay ? " cycles" : "";
    if (value > 0) {
      add(owner->name + '.' + name, std::to_string(ceil_div(value, 2)) + unit,
          std::to_string(2 * value) + unit);
    }
  };
  const auto megahertz = [](double hertz) { return fmt::format("{:.6g} MHz", hertz / 1e6); };
  const double boost = std::max(machine.boost_clock.hertz(), machine.clock.hertz());
  add("clock", megahertz(std::min(0.6 * boost, machine.clock.hertz())), megahertz(boost));
  add("stack.op_overhead", "0 us", "100 us");

  add("stack.library_overhead", "0 us", "50 us");
  add("stack.step_overhead", "0 us", "5 ms");
  add("stack.block_overhead", "0 us", "2 us");
  if (backend_of(machine).traits().forks_threads) {
    const std::vector<const Component*> caches = machine.caches();
    // Few rows are short enough to constrain the fork-join cost, so the bounds stay near a known
    // value.
    const double fork_us =
        1e6 * machine.clock.seconds(machine.clock.cycles(machine.stack.host.fork_join));
    add("stack.fork_join", fmt::format("{:.4g} us", fork_us / 2),
        fmt::format("{:.4g} us", fork_us > 0 ? 3 * fork_us : 30));
    add(machine.require(Role::vector_unit).name + ".command_overhead", "0 cycles", "200 cycles");
    if (caches.empty()) return free;
    add_around(caches.front(), "mshrs", false);
    add_around(caches.back(), "hit_latency", true);
  } else {
    add("stack.launch_overhead", "0 us", "10 us");
    add("stack.attention_overhead", "0 us", "20 us");
    add("stack.quantised_overhead", "0 us", "20 us");
    add_around(machine.find(Role::interconnect), "latency", true);
    add_around(machine.find(Role::scratchpad), "requests_in_flight", false);
    if (const Component* array = machine.find(Role::matrix_unit))
      add(array->name + ".command_overhead", "0 cycles", "100 cycles");
  }
  return free;
}

/// The bundled stacks that extend the same file as the machine's does.
Node stack_family(const Machine& machine) {
  std::vector<std::string> names = bundled_names(stack_search_path());
  std::erase_if(names, [&](const std::string& name) {
    Node holder;
    holder.overlay(
        Node::scalar("stack", find_bundled(stack_search_path(), name).value_or(name), {}));
    expand_stack(holder);
    return holder.find("stack")->text != machine.stack_family;
  });
  return Node::list("stack", names, {});
}

std::vector<std::string> keys_of(const Machine& machine) {
  std::vector<std::string> keys = names_in(machine.settings);
  for (const Component& component : machine.components) {
    for (const Setting& setting : component.settings)
      keys.push_back(component.name + '.' + setting.name);
  }
  return keys;
}

Node read_flag(const std::string& flag, const Node& declared) {
  const Location where{"--free " + printable(flag)};
  const std::size_t equals = flag.find('=');
  const std::string key(trim(std::string_view(flag).substr(0, equals)));
  if (equals == std::string::npos) {
    if (const Node* entry = declared.find(key)) return *entry;
    throw InputError(where, "the config has no bounds for it; write KEY=LOW..HIGH");
  }
  const std::string value = flag.substr(equals + 1);
  if (key == "stack") return Node::list(key, split(value, ", "), where);
  const std::size_t dots = value.find("..");
  if (dots == std::string::npos) throw InputError(where, "write KEY=LOW..HIGH");
  return Node::list(key, {value.substr(0, dots), value.substr(dots + 2)}, where);
}

Knob checked_knob(const Node& bounds, const FittedConfig& config, const Machine& machine) {
  if (VariedKey{bounds.key}.setting_in(machine) == nullptr)
    throw InputError(bounds.where, "free: " + unknown_name("key", bounds.key, keys_of(machine)));
  const auto try_at = [&](const Knob& knob, double position) {
    static_cast<void>(config.with(knob.at(position)).machine());
  };
  Knob whole(bounds);
  try_at(whole, 0);
  try_at(whole, 1);
  Knob fractional = whole;
  fractional.allow_fractions();
  try {
    for (const double position : {0.318, 0.577}) try_at(fractional, position);
    return fractional;
  } catch (const InputError&) {
    return whole;
  }
}

}  // namespace

FreeParameters free_parameters(const FittedConfig& config, const std::vector<std::string>& flags) {
  const Machine machine = config.machine();
  static_cast<void>(machine.require(Role::vector_unit));
  Node free = machine.free ? *machine.free : usual_free(machine);
  if (free.find("stack") == nullptr) free.overlay(stack_family(machine));
  if (!flags.empty()) {
    Node chosen;
    for (const std::string& flag : flags) chosen.overlay(read_flag(flag, free));
    if (chosen.find("stack") != nullptr && config.pins_stack())
      throw InputError({"--free"}, "--set has fixed the stack; leave one of the two out");
    free = chosen;
  }
  FreeParameters parameters;
  for (const Node& entry : free.children) {
    if (entry.key != "stack") {
      parameters.knobs.push_back(checked_knob(entry, config, machine));
    } else if (!config.pins_stack()) {
      parameters.stacks = entry.kind == Node::Kind::list ? entry.children : std::vector{entry};
    }
  }
  for (const Node& stack : parameters.stacks) static_cast<void>(config.with_stack(stack).machine());
  return parameters;
}

}  // namespace xsim
