#include "sim/machine/machine_loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/costs.hpp"
#include "sim/machine/engine.hpp"
#include "sim/machine/extends.hpp"
#include "sim/machine/load_queue.hpp"
#include "sim/machine/stores.hpp"
#include "sim/machine/topology.hpp"
#include "sim/machine/unused_stack_keys.hpp"

namespace xsim {
namespace {

constexpr std::size_t max_components = 64;

struct MachineKeys {
  std::string name;
  std::optional<Clock> clock;
  std::optional<Clock> boost_clock;
  Count command_window = 0;
  Node stack;
  Node components;
  Node free;
  Node calibration;
  std::optional<double> chip_hour_price;
  Technology technology;
  double tdp = 0;
  bool throttles = false;
  std::vector<std::string> caveats;
};

const Schema<MachineKeys>& machine_schema() {
  static const auto schema =
      Schema<MachineKeys>()
          .derived("name", &MachineKeys::name, accepts::text(), "the file's name",
                   "The machine's name in reports.")
          .derived(
              "clock", &MachineKeys::clock, accepts::clock(), "the memory's",
              "The cores' clock, in which reports count cycles; with `throttles`, their highest. "
              "Only a machine without cores may leave it out.")
          .derived("boost_clock", &MachineKeys::boost_clock, accepts::clock(), "clock",
                   "The clock of the datasheet's peaks, which `describe` gives. Runs use `clock`.")
          .optional("command_window", &MachineKeys::command_window, accepts::count(1, 64), "32",
                    "Unfinished commands of a block among which a core picks what to issue.")
          .derived("stack", &MachineKeys::stack, accepts::node("a map, a file or a bundled name"),
                   "its defaults", "The software that drives the chip.")
          .required("components", &MachineKeys::components, accepts::node("a map"),
                    "The components, by name.")
          .include(&MachineKeys::technology, technology_schema())
          .derived("tdp", &MachineKeys::tdp, accepts::power(), "none",
                   "A run in which a chip draws more than this gets a warning.")
          .optional(
              "throttles", &MachineKeys::throttles, accepts::flag(), "false",
              "Such a run lowers the clock and the voltage instead, until it draws the `tdp`.")
          .derived("caveats", &MachineKeys::caveats,
                   Accepts<std::vector<std::string>>{"a list of text", &Node::values}, "none",
                   "Warnings that every run of this machine gives.")
          .derived("chip_hour_price", &MachineKeys::chip_hour_price, accepts::number(0, 1e12),
                   "none", "For the costs of serving, in any currency.")
          .derived("free", &MachineKeys::free, accepts::node("a map of KEY: [LOW, HIGH]"),
                   "by the kind of machine", "What `calibrate` may change, and within what bounds.")
          .derived("calibration", &MachineKeys::calibration, accepts::node("a map"), "none",
                   "The spread of a fitted config's errors, as `calibrate` writes it.");
  return schema;
}

struct CommonKeys {
  std::string type;
  Count count = 1;
  std::optional<Node> next;
  std::optional<double> area;
  std::optional<double> static_power;
};

const Schema<CommonKeys>& common_schema() {
  static const auto schema =
      Schema<CommonKeys>()
          .required("type", &CommonKeys::type, accepts::text(),
                    "A component type, or a bundled part such as ddr5.")
          .optional("count", &CommonKeys::count, accepts::count(1, 16384), "1",
                    "How many alike instances there are.")
          .derived("next", &CommonKeys::next, accepts::node("a component's name, or a list"),
                   "the next level in the file",
                   "The level behind, or several, of which memories fill in this order. Of N "
                   "instances onto M, instance i uses floor(i*M/N); only an "
                   "interconnect interleaves.")
          .derived("area", &CommonKeys::area, accepts::area(), "by its type and size",
                   "Of one instance.")
          .derived("static_power", &CommonKeys::static_power, accepts::power(), "area * leakage",
                   "Of one instance. A DRAM's follows from its `idle_power`.");
  return schema;
}

/// A bare key that the machine lacks and a component has was meant for that one.
void hint_at_owner(const Node& components, const Override& change) {
  const std::string key = lower(change.path.front());
  const auto is_key = [&](const Parameter& parameter) { return lower(parameter.name) == key; };
  if (std::ranges::any_of(machine_schema().parameters(), is_key)) return;
  std::vector<std::string> meant;
  for (const Node& component : components.children) {
    const Node* name = component.find("type");
    const ComponentType* type = name != nullptr ? find_component_type(lower(name->text)) : nullptr;
    if (type != nullptr && std::ranges::any_of(type->parameters, is_key))
      meant.push_back(quote(component.key + '.' + change.path.front()));
  }
  if (!meant.empty())
    throw InputError(change.value.where,
                     fmt::format("unknown key {}; did you mean {}?", quote(change.path.front()),
                                 fmt::join(meant, " or ")));
}

void apply_override(Node& document, const Override& change) {
  Node* components = document.find("components");
  const bool prefixed = change.path.size() > 2 && change.path.front() == "components";
  const std::string& head = change.path[prefixed ? 1 : 0];
  if (change.path.size() == 3 && change.path.front() == "free") {
    Override{{"free", change.path[1] + '.' + change.path[2]}, change.value}.apply(document);
    return;
  }
  if (components != nullptr && change.path.size() == 1) hint_at_owner(*components, change);
  const bool is_of_fit = change.path.front() == "free" || change.path.front() == "calibration";
  if (components == nullptr || is_of_fit || change.path.size() == 1 || head == "stack") {
    if (change.path.size() == 1 && head == "stack") document.take("stack");
    change.apply(document);
    expand_stack(document);
    return;
  }
  Node* component = components->find(head);
  if (component == nullptr) {
    std::vector<std::string> choices{"llm", "stack"};
    for (const Node& each : components->children) choices.push_back(each.key);
    throw InputError(change.value.where, unknown_name("component", head, choices));
  }
  const bool is_swap = change.path.size() == (prefixed ? 3 : 2) &&
                       (change.path.back() == "type" || change.path.back() == "extends");
  if (is_swap) keep_only_wiring(*component);
  change.apply(*component, prefixed ? 2 : 1);
  if (is_swap) *component = expand_component(std::move(*component));
}

/// Softmax and the norms need a vector unit, which a sketch of a machine often leaves out.
bool add_default_vector_unit(Node& document) {
  Node* components = document.find("components");
  if (components == nullptr) return false;
  const auto with_role = [&](Role role) {
    return std::ranges::find_if(components->children, [&](const Node& component) {
      const Node* name = component.find("type");
      const ComponentType* type =
          name != nullptr ? find_component_type(lower(name->text)) : nullptr;
      return type != nullptr && type->role == role;
    });
  };
  const auto scratchpad = with_role(Role::scratchpad);
  const auto none = components->children.end();
  if (scratchpad == none || with_role(Role::vector_unit) != none) return false;
  Node unit{Node::Kind::map, "vector", "", {}, components->where};
  while (components->find(unit.key) != nullptr) unit.key += '_';
  unit.overlay(Node::scalar("type", "simd", unit.where));
  if (const Node* count = scratchpad->find("count")) unit.overlay(*count);
  components->children.push_back(std::move(unit));
  return true;
}

/// A memory that gives neither a part nor any timing takes its type's default part.
void take_default_part(Node& keys, const ComponentType& type, std::vector<Setting>& settings) {
  const auto is_missing = [&](const Parameter& parameter) {
    return parameter.absent == Parameter::Absent::is_error && keys.find(parameter.name) == nullptr;
  };
  const auto required =
      std::ranges::count(type.parameters, Parameter::Absent::is_error, &Parameter::absent);
  if (type.default_part.empty() || std::ranges::count_if(type.parameters, is_missing) < required) {
    return;
  }
  keys.overlay(Node::scalar("type", type.default_part, keys.where));
  keys = expand_component(std::move(keys));
  keys.take("type");
  settings.push_back({"extends", type.default_part, true});
}

Component build_component(Node keys, const Clock& clock, std::optional<Node>& next) {
  const Node common_keys = take_keys(keys, common_component_parameters());
  CommonKeys common;
  std::vector<Setting> settings = common_schema().assign(common, common_keys, keys.key);
  std::erase_if(settings, [](const Setting& setting) {
    return setting.name != "count" &&
           (setting.is_default || setting.name == "type" || setting.name == "next");
  });
  next = common.next;

  const ComponentType* type = find_component_type(lower(common.type));
  if (type == nullptr) {
    std::vector<std::string> choices = component_type_names();
    std::ranges::copy(bundled_names(part_search_path()), std::back_inserter(choices));
    reject(common_keys, "type", unknown_name("type", common.type, choices));
  }
  check_keys(keys, keys.key,
             {&type->parameters, &type->pricing.parameters, &common_component_parameters()});
  take_default_part(keys, *type, settings);
  Node cost_keys = take_keys(keys, type->pricing.parameters);
  Component component{located(keys.where, keys.key, [&] { return type->configure(keys, clock); }),
                      keys.key,
                      type,
                      common.count,
                      {},
                      false,
                      keys};
  component.settings.insert(component.settings.begin(), settings.begin(), settings.end());
  component.given_costs = {std::move(cost_keys), common.area, common.static_power};
  return component;
}

/// The default MSHRs suit a CPU's first cache, and would throttle a cache that an accelerator's
/// cores share. That gets twice the lines that the memory delivers in its latency.
void size_default_mshrs(Machine& machine) {
  if (machine.find(Role::scratchpad) == nullptr || machine.caches().empty()) return;
  Component& cache = machine.components[machine.index_of(*machine.caches().back())];
  if (cache.type->name != "cache" || cache.keys.find("mshrs") != nullptr) return;
  const double in_flight =
      2 * machine.peak_bandwidth() * seconds(machine.main_memory().can.latency);
  const auto lines =
      static_cast<std::uint64_t>(in_flight / real(cache.count * cache.can.access_bytes));
  const std::string mshrs =
      std::to_string(std::bit_ceil(std::clamp<std::uint64_t>(lines, 16, 65536)));
  Configured sized = cache.type->configure(Node(cache.keys).set("mshrs", mshrs), machine.clock);
  cache.config = std::move(sized.config);
  cache.can = std::move(sized.can);
  std::ranges::find(cache.settings, "mshrs", &Setting::name)->text = mshrs;
}

}  // namespace

Machine build_machine(Node document, std::span<const Override> overrides) {
  document = expand_machine(std::move(document));
  const bool added_vector_unit = add_default_vector_unit(document);
  for (const Override& change : overrides) apply_override(document, change);

  Machine machine;
  MachineKeys keys;
  machine.where = document.where;
  machine.settings = machine_schema().assign(keys, document, "");
  std::erase_if(machine.settings, [](const Setting& setting) {
    return !setting.name.ends_with("clock") && setting.name != "command_window" &&
           setting.name != "leakage" && setting.name != "tdp" && setting.name != "process" &&
           setting.name != "throttles" && !setting.name.ends_with("voltage");
  });
  machine.name =
      keys.name.empty() ? std::filesystem::path(document.where.source).stem().string() : keys.name;
  machine.command_window = keys.command_window;
  machine.tdp_w = keys.tdp;
  machine.throttles = keys.throttles;
  if (keys.throttles && keys.tdp == 0) reject(document, "throttles", "needs a tdp");
  machine.technology = keys.technology;
  machine.caveats = keys.caveats;
  const std::string engine = add_engine_keys(keys.stack);
  for (Setting& setting : stack_schema().assign(machine.stack, keys.stack, "stack")) {
    machine.settings.push_back({"stack." + setting.name, setting.text, setting.is_default});
  }
  machine.stack.engine = engine;
  machine.chip_hour_price = keys.chip_hour_price;
  machine.stack_family = keys.stack.text;
  if (keys.free.kind != Node::Kind::empty) machine.free = read_free(keys.free);
  if (keys.calibration.kind != Node::Kind::empty) {
    Calibration& errors =
        machine.calibration.emplace(read_calibration(keys.calibration, machine.name));
    const auto changes_times = [](const Override& change) {
      return change.path.front() != "calibration" && change.path.front() != "free";
    };
    if (errors.relative.empty() && std::ranges::any_of(overrides, changes_times))
      errors.relative = "the unchanged " + machine.name;
  }

  keys.components.expect_map("components");
  if (keys.components.children.size() > max_components) {
    throw InputError(keys.components.where, "components: at most 64; use `count` for alike ones");
  }
  std::vector<std::optional<Node>> nexts;
  const auto build_all = [&](const Clock& clock) {
    machine.clock = clock;
    machine.components.clear();
    nexts.clear();
    for (const Node& component : keys.components.children) {
      machine.components.push_back(build_component(component, clock, nexts.emplace_back()));
    }
  };
  build_all(keys.clock.value_or(Clock()));
  if (machine.find(Role::scratchpad) == nullptr) static_cast<void>(machine.require(Role::memory));
  if (!keys.clock) {
    if (machine.find(Role::vector_unit) != nullptr) {
      throw InputError(document.where, R"(missing key "clock"; write e.g. "clock: 1 GHz")");
    }
    build_all(Clock(machine.require(Role::memory).clock));
  }
  if (added_vector_unit) machine.components.back().is_default = true;
  machine.boost_clock = keys.boost_clock.value_or(machine.clock);
  share_other_scratchpads(machine, nexts);
  add_load_queue(machine, nexts);
  connect_components(machine, nexts);
  check_load_queue(machine);
  size_default_mshrs(machine);
  std::ranges::move(unused_stack_warnings(machine, keys.stack),
                    std::back_inserter(machine.caveats));
  add_costs(machine, document);
  for (Component& component : machine.components) {
    std::ranges::copy(component.warnings, std::back_inserter(machine.caveats));
  }
  if (machine.throttles) machine.document = std::make_shared<const Node>(std::move(document));
  return machine;
}

Machine at_clock(const Machine& machine, double hertz) {
  Machine slower =
      build_machine(Node(*machine.document).set("clock", fmt::format("{:.0f} Hz", hertz)));
  slower.stack = machine.stack;
  return slower;
}

Machine load_machine(const std::string& name, std::span<const Override> overrides) {
  return build_machine(read_machine_file(find_file(machine_search_path(), name, {})), overrides);
}

const std::vector<Parameter>& machine_parameters() { return machine_schema().parameters(); }
const std::vector<Parameter>& stack_parameters() { return stack_schema().parameters(); }
const std::vector<Parameter>& common_component_parameters() { return common_schema().parameters(); }

}  // namespace xsim
