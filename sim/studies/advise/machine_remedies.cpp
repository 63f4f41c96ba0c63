#include <fmt/format.h>

#include <algorithm>

#include "sim/base/units.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/studies/advise/remedies.hpp"

namespace xsim {
namespace {

using enum Limit;

Overrides operator+(Overrides first, const Overrides& second) {
  first.keys.insert(first.keys.end(), second.keys.begin(), second.keys.end());
  return first;
}

template <class Value>
Overrides set(const std::string& owner, std::string_view key, const Value& value) {
  return {.keys = {remedy_key(fmt::format("{}.{}", owner, key), fmt::format("{}", value))}};
}

const std::string* setting(const Component& component, std::string_view key) {
  const auto found = std::ranges::find(component.settings, key, &Setting::name);
  return found != component.settings.end() ? &found->text : nullptr;
}

Overrides doubled_count(const Component& component, std::string_view key) {
  return set(component.name, key, 2 * parse_count(*setting(component, key)));
}

Overrides doubled_bandwidth(const Component& component) {
  const Capabilities& can = component.can;
  Overrides doubled;
  for (const auto& [key, rate] :
       {std::pair("bandwidth", can.bytes_per_second - can.write_port - can.weight_port),
        {"write_bandwidth", can.write_port},
        {"weight_bandwidth", can.weight_port}}) {
    if (rate > 0)
      doubled = doubled + set(component.name, key, fmt::format("{}GB/s", 2 * rate / 1e9));
  }
  return doubled;
}

std::string exact_size(Count bytes) {
  if (bytes % MiB == 0) return fmt::format("{}MiB", bytes / MiB);
  return bytes % KiB == 0 ? fmt::format("{}KiB", bytes / KiB) : fmt::format("{}B", bytes);
}

double load_of(const Component& component, const RunResult& run) {
  return std::ranges::find(run.components, component.name, &ComponentResult::name)->load;
}

void add_memory(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  const Component& memory = machine.main_memory();
  const double promise = shares[memory_bandwidth] / 2;
  if (const char* key = memory.can.is_on_chip ? "banks" : "channels";
      setting(memory, key) != nullptr) {
    remedies.push_back({"memory", fmt::format("twice the {} of {}", key, memory.name),
                        doubled_count(memory, key), promise});
  } else if (setting(memory, "bandwidth") != nullptr) {
    remedies.push_back({"memory", fmt::format("twice the bandwidth of {}", memory.name),
                        doubled_bandwidth(memory), promise});
  }

  const Component* scratchpad = machine.find(Role::scratchpad);
  const Component& nearest = scratchpad != nullptr ? *scratchpad : machine.first_level();
  for (const char* key : {"requests_in_flight", "mshrs"}) {
    if (setting(nearest, key) == nullptr) continue;
    remedies.push_back({"memory", fmt::format("twice the requests in flight from {}", nearest.name),
                        doubled_count(nearest, key), shares[latency] / 4});
  }
  for (const Component* level : machine.memory_path()) {
    if (level == &memory) continue;
    const char* key = level->role() == Role::cache ? "banks" : "link_width";
    const double load = load_of(*level, run);
    if (load < 0.5) continue;
    remedies.push_back(
        {"memory", fmt::format("twice the {} of {}", key, level->name),
         level->role() == Role::cache
             ? doubled_count(*level, key)
             : set(level->name, key, exact_size(2 * parse_bytes(*setting(*level, key)))),
         load * shares[latency] / 2});
  }
}

void add_banks(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  if (machine.find(Role::scratchpad) == nullptr) return;
  const Component& scratchpad = machine.require(Role::scratchpad);
  const double load = load_of(scratchpad, run);
  // A unit uses only one port, which can saturate while the other ports idle.
  const double port_load = std::min(1.0, load * real(scratchpad.can.ports));
  const double waits = shares[latency] + shares[memory_bandwidth] * load;
  if (port_load >= 0.5) {
    remedies.push_back({"buffer", fmt::format("twice the banks of {}", scratchpad.name),
                        doubled_count(scratchpad, "banks"), port_load * waits / 2});
  }
  if (load >= 0.5) {
    remedies.push_back({"memory", fmt::format("twice the ports of {}", scratchpad.name),
                        doubled_count(scratchpad, "ports"), load * waits / 3});
  }
}

void add_buffers(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  const Figures& total = run.total;
  const double rereads = std::max(
      0.0, 1 - share(real(total.bytes), real(total.dram_read_bytes + total.dram_write_bytes)));
  const auto add = [&](const Component& level, double promise) {
    remedies.push_back({"buffer",
                        fmt::format("{} of {}", level.name, format_bytes(2 * level.can.capacity)),
                        set(level.name, "size", exact_size(2 * level.can.capacity)), promise});
  };
  const double saved = shares[memory_bandwidth] * std::max(rereads, 0.01);
  if (const Component* scratchpad = machine.find(Role::scratchpad))
    add(*scratchpad, saved + shares[latency] / 8 + shares[compute] / 100);
  for (const Component* cache : machine.caches())
    add(*cache, (cache == machine.caches().back() ? saved : 0) + shares[latency] / 10);
}

void add_arrays(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  const Component& lanes = machine.require(Role::vector_unit);
  const Component* array = machine.find(Role::matrix_unit);
  for (const Component& other : machine.components) {
    if (other.role() == Role::matrix_unit && load_of(other, run) > load_of(*array, run))
      array = &other;
  }
  const double lanes_load = load_of(lanes, run);
  const double on_lanes =
      array != nullptr ? share(lanes_load, lanes_load + load_of(*array, run)) : 1;
  remedies.push_back(
      {"array", fmt::format("twice the ALUs of {}", lanes.name), doubled_count(lanes, "alus"),
       (on_lanes * (shares[compute] + shares[array_fill]) + shares[synchronisation]) / 2});
  if (array == nullptr || on_lanes == 1) return;

  const ArrayShape& shape = array->can.array;
  const double ill_fit = (1 - on_lanes) * shares[array_fill];
  const double useful = (1 - on_lanes) * shares[compute];
  const auto add_shape = [&](Count rows, Count cols, double promise) {
    remedies.push_back({"array", fmt::format("{} of {} x {}", array->name, rows, cols),
                        (rows != shape.rows ? set(array->name, "rows", rows) : Overrides{}) +
                            set(array->name, "cols", cols),
                        promise});
  };
  add_shape(shape.rows, 2 * shape.cols, useful / 2);
  if (shape.rows % 2 == 0) add_shape(shape.rows / 2, 2 * shape.cols, ill_fit / 3);
  if (shape.cols % 2 == 0) add_shape(2 * shape.rows, shape.cols / 2, ill_fit / 3);
  if (!shape.overlap_folds) {
    remedies.push_back(
        {"array", "overlapping folds", set(array->name, "overlap_folds", true), ill_fit / 2});
  }
  constexpr std::array<std::pair<const char*, const char*>, 3> dataflows{
      {{"os", "output"}, {"ws", "weight"}, {"is", "input"}}};
  for (std::size_t i = 0; i < dataflows.size() && !backend_of(machine).has_tile_library(); ++i) {
    if (static_cast<Dataflow>(i) == shape.dataflow) continue;
    const auto [key, operand] = dataflows.at(i);
    remedies.push_back({"mapping", fmt::format("{}-stationary dataflow", operand),
                        set(array->name, "dataflow", key), ill_fit / 2 + useful / 20});
  }
}

void add_software(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  const Stack& stack = machine.stack;
  if (stack.library.buffering < 8) {
    remedies.push_back({"mapping",
                        fmt::format("{} copies of each tile", stack.library.buffering + 1),
                        set("stack", "buffering", stack.library.buffering + 1),
                        shares[latency] / 4 + shares[synchronisation] / 8});
  }
  if (backend_of(machine).has_tile_library()) {
    TileList tiles = stack.library.tiles;
    for (const Count m : {16, 32, 64, 128, 256}) {
      for (const Count n : {32, 64, 128, 256}) {
        if (std::ranges::count(tiles, std::pair(m, n)) == 0) tiles.emplace_back(m, n);
      }
    }
    std::string text;
    for (const auto& [m, n] : tiles) text += fmt::format("{}{}x{}", text.empty() ? "" : " ", m, n);
    if (tiles != stack.library.tiles && run.total.macs > 0) {
      remedies.push_back({"mapping", "more tile sizes to choose from", set("stack", "tiles", text),
                          (shares[occupancy] + shares[array_fill]) / 4});
    }
  }

  constexpr std::array<std::pair<const char*, Delay Host::*>, 9> overheads{
      {{"launch_overhead", &Host::launch_overhead},
       {"fork_join", &Host::fork_join},
       {"op_overhead", &Host::op_overhead},
       {"attention_overhead", &Host::attention_overhead},
       {"quantised_overhead", &Host::quantised_overhead},
       {"fp8_overhead", &Host::fp8_overhead},
       {"integer_overhead", &Host::integer_overhead},
       {"library_overhead", &Host::library_overhead},
       {"step_overhead", &Host::step_overhead}}};
  Overrides halved;
  for (const auto& [key, overhead] : overheads) {
    if (const Cycles cycles = machine.clock.cycles(stack.host.*overhead); cycles > 0)
      halved = halved + set("stack", key, fmt::format("{}cycles", cycles / 2));
  }
  if (!halved.keys.empty())
    remedies.push_back({"launch", "half the host's overheads", halved, shares[launch] / 2});
}

void add_power(const Situation& given, std::vector<Remedy>& remedies) {
  double lost_s = 0;
  for (const OpResult& op : given.run.ops) {
    if (op.throttled_hz)
      lost_s += op.figures.time_s * (1 - *op.throttled_hz / given.machine.clock.hertz());
  }
  if (lost_s == 0) return;
  Overrides raised;
  raised.keys.push_back(remedy_key("tdp", fmt::format("{:g}W", 1.5 * given.machine.tdp_w)));
  remedies.push_back(
      {"power", "half again the power limit", raised, lost_s / given.run.total.time_s});
}

void add_link(const Situation& given, std::vector<Remedy>& remedies) {
  const Component* wire = given.machine.find(Role::link);
  if (wire == nullptr) return;
  const Cycles delay = wire->clock.cycles(parse_delay(*setting(*wire, "latency")));
  remedies.push_back(
      {"link", fmt::format("{} twice as fast", wire->name),
       doubled_bandwidth(*wire) + set(wire->name, "latency", fmt::format("{}cycles", delay / 2)),
       given.shares[link] / 2});
}

void add_dies(const Situation& given, std::vector<Remedy>& remedies) {
  for (const Component& network : given.machine.components) {
    if (network.can.dies == 1) continue;
    const double limited = share(given.run.time_limited_by(network.name), given.run.total.time_s);
    const Count width = 2 * parse_bytes(*setting(network, "die_link_width"));
    remedies.push_back({"memory", "links between the dies twice as wide",
                        set(network.name, "die_link_width", exact_size(width)), limited / 2});
    if (!given.workload.places.replicate_key)
      remedies.push_back({"memory", "a copy of the weights on each die",
                          set("place", "replicate", "weights"), limited});
  }
}

}  // namespace

void add_machine_remedies(const Situation& given, std::vector<Remedy>& remedies) {
  for (const auto add : {add_memory, add_banks, add_buffers, add_arrays, add_software, add_power,
                         add_link, add_dies})
    add(given, remedies);
}

}  // namespace xsim
