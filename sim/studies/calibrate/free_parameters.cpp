#include "sim/studies/calibrate/free_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/component/network_shape.hpp"
#include "sim/machine/extends.hpp"

namespace xsim {
namespace {

/// The two ends of a range; none if the key is not worth fitting.
using Bounds = std::vector<std::string>;

/// From half to twice what the config has.
Bounds around(const Component& owner, const Setting* setting) {
  if (setting == nullptr || owner.is_default || std::isdigit(setting->text.front()) == 0) return {};
  const bool is_delay = kind_of_value(setting->text) != ValueKind::plain;
  const Count value =
      is_delay ? owner.clock.cycles(parse_delay(setting->text)) : parse_count(setting->text);
  if (value == 0) return {};
  const std::string unit = is_delay ? " cycles" : "";
  return {std::to_string(ceil_div(value, 2)) + unit, std::to_string(2 * value) + unit};
}

/// Few rows are short enough to constrain this cost, so the bounds stay near a known value.
Bounds around_fork_join(const Machine& machine) {
  const double fork_us =
      1e6 * machine.clock.seconds(machine.clock.cycles(machine.stack.host.fork_join));
  return {fmt::format("{:.4g} us", fork_us / 2),
          fmt::format("{:.4g} us", fork_us > 0 ? 3 * fork_us : 30)};
}

Node usual_free(const Machine& machine) {
  Node free;
  const auto add = [&](const std::string& key, const Bounds& bounds) {
    if (!bounds.empty()) free.overlay(Node::list(key, bounds, machine.where));
  };
  const auto megahertz = [](double hertz) { return fmt::format("{:.6g} MHz", hertz / 1e6); };
  const double boost = std::max(machine.boost_clock.hertz(), machine.clock.hertz());
  add("clock", {megahertz(std::min(0.6 * boost, machine.clock.hertz())), megahertz(boost)});
  add("stack.op_overhead", {"0 us", "100 us"});
  add("stack.library_overhead", {"0 us", "50 us"});
  add("stack.step_overhead", {"0 us", "5 ms"});
  add("stack.block_overhead", {"0 us", "2 us"});
  for (const auto& [name, owner, maximum] : backend_of(machine).unpublished_keys(machine)) {
    const std::string key = fmt::format("{}.{}", owner != nullptr ? owner->name : "stack", name);
    if (!maximum.empty()) {
      add(key, {owner != nullptr ? "0 cycles" : "0 us", std::string(maximum)});
    } else {
      add(key, owner != nullptr ? around(*owner, VariedKey{key}.setting_in(machine))
                                : around_fork_join(machine));
    }
  }
  return free;
}

/// What no datasheet says of a link and of the libraries that drive it.
Node network_free(const Machine& machine) {
  Node free;
  const auto add = [&](const std::string& key, const Bounds& bounds) {
    free.overlay(Node::list(key, bounds, machine.where));
  };
  const Component& link = machine.require(Role::link);
  const auto& config = std::any_cast<const LinkConfig&>(link.config);
  const auto of_port = [&](double part) {
    return fmt::format("{:.4g} GB/s", part * config.bandwidth / 1e9);
  };
  add(link.name + ".latency", {"0.2 us", "5 us"});
  // A library takes enough blocks to fill the port, and at most about 32.
  if (config.core_bandwidth > 0)
    add(link.name + ".core_bandwidth", {of_port(1.0 / 32), of_port(1)});
  if (config.reduction_bandwidth > 0)
    add(link.name + ".reduction_bandwidth", {of_port(0.4), of_port(1)});
  if (config.adapter_bandwidth > 0) add(link.name + ".network_latency", {"1 us", "20 us"});
  add("stack.drain_latency", {"0 us", "30 us"});
  add("stack.ll128_latency", {"0 us", "5 us"});
  add("stack.fence_latency", {"0 us", "20 us"});
  for (const char* library : {"nccl", "vllm", "trtllm"})
    add(fmt::format("stack.{}_overhead", library), {"0 us", "20 us"});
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

Node entry_of(const FreeKey& key, const Node& declared, const Machine& machine) {
  if (!key.values.empty()) return Node::list(key.name, key.values, key.where);
  if (const Node* entry = declared.find(key.name)) return *entry;
  // A memory's timings are the part's, so no preset lists them.
  const Component* owner = key.owner_in(machine);
  if (owner != nullptr && owner->role() == Role::memory) {
    if (const Bounds bounds = around(*owner, key.setting_in(machine)); !bounds.empty())
      return Node::list(key.name, bounds, key.where);
  }
  throw InputError(key.where, "the config has no bounds for it; write KEY=LOW..HIGH");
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

FreeKey parse_free_key(const std::string& text) {
  const std::size_t equals = text.find('=');
  FreeKey key{{std::string(trim(text.substr(0, equals))), {"--free " + printable(text)}}};
  if (equals == std::string::npos) return key;
  const std::string value = text.substr(equals + 1);
  if (key.name == "stack") {
    key.values = split(value, ", ");
    if (key.values.empty()) throw InputError(key.where, "name the stacks to choose from");
    return key;
  }
  const std::size_t dots = value.find("..");
  if (dots == std::string::npos) throw InputError(key.where, "write KEY=LOW..HIGH");
  key.values = {value.substr(0, dots), value.substr(dots + 2)};
  return key;
}

FreeParameters free_parameters(const FittedConfig& config, const std::vector<FreeKey>& chosen,
                               bool is_of_network) {
  const Machine machine = config.machine();
  static_cast<void>(machine.require(Role::vector_unit));
  Node free = machine.free ? *machine.free : usual_free(machine);
  if (free.find("stack") == nullptr) free.overlay(stack_family(machine));
  if (is_of_network) {
    // A config's own bounds come first.
    Node network = network_free(machine);
    for (const Node& entry : free.children) {
      if (!chosen.empty() || network.find(entry.key) != nullptr ||
          VariedKey{entry.key}.owner_in(machine) == machine.find(Role::link))
        network.overlay(entry);
    }
    free = std::move(network);
  }
  if (!chosen.empty()) {
    Node entries;
    for (const FreeKey& key : chosen) entries.overlay(entry_of(key, free, machine));
    if (entries.find("stack") != nullptr && config.pins_stack())
      throw InputError({"--free"}, "--set has fixed the stack; leave one of the two out");
    free = entries;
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
