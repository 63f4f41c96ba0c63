#include "sim/machine/load_queue.hpp"

#include <fmt/format.h>

#include <limits>

namespace xsim {
namespace {

/// The released JSON reports give the load queue this type name and these counters.
const ComponentType& load_queue_type() {
  static const ComponentType type{.name = "scratchpad",
                                  .role = Role::load_queue,
                                  .summary = "A CPU core's unanswered loads and stores.",
                                  .parameters = {},
                                  .counters = find_component_type("scratchpad")->counters,
                                  .configure = {}};
  return type;
}

Configured load_queue_of(const Component& core, const Clock& clock) {
  // The queue's entries travel in groups, so that an event covers several lines.
  constexpr Count groups = 8;
  const Count vector_bytes = 4 * core.can.vector.lanes;
  const Count entries = core.can.bytes_in_flight / vector_bytes;
  const auto group = static_cast<Count>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<Count>(1, entries / groups))));
  Configured queue;
  queue.clock = clock;
  queue.can.request_bytes = std::min(MiB, group * vector_bytes);
  queue.can.bytes_in_flight = entries / group * queue.can.request_bytes;
  queue.can.latency = clock.edge(1);
  // The core's own ports limit its loads.
  queue.can.bytes_per_second = std::numeric_limits<double>::infinity();
  queue.settings = {{"request_size", fmt::format("{} B", queue.can.request_bytes)},
                    {"requests_in_flight", std::to_string(queue.can.requests_in_flight())}};
  return queue;
}

}  // namespace

void add_load_queue(Machine& machine, std::vector<std::optional<Node>>& nexts) {
  const Component* core = machine.find(Role::vector_unit);
  if (core == nullptr || machine.find(Role::scratchpad) != nullptr) {
    if (core != nullptr && core->keys.find("load_queue") != nullptr)
      reject(core->keys, "load_queue",
             "this unit works out of a scratchpad; set its requests_in_flight");
    return;
  }
  const Node keys{Node::Kind::map, core->name + "_loads", "", {}, core->keys.where};
  const std::optional<Node> behind = nexts[core - machine.components.data()];
  for (std::size_t i = 0; i < nexts.size(); ++i) {
    const Component& unit = machine.components[i];
    if (unit.name == keys.key)
      throw InputError(unit.keys.where,
                       unit.name + ": this name is taken by the core's load queue");
    if (unit.role() > Role::vector_unit) continue;
    if (nexts[i] && (!behind || nexts[i]->text != behind->text) && nexts[i]->text != core->name) {
      throw InputError(nexts[i]->where,
                       fmt::format("{}.next: its operands come through the core, so name {}",
                                   unit.name, core->name));
    }
    nexts[i].reset();
  }
  machine.components.push_back({load_queue_of(*core, machine.clock),
                                keys.key,
                                &load_queue_type(),
                                core->count,
                                {},
                                true,
                                keys});
  nexts.push_back(behind);
}

void check_load_queue(const Machine& machine) {
  if (machine.is_cpu() && machine.caches().empty())
    throw InputError(machine.require(Role::vector_unit).keys.where,
                     "a simd core needs a scratchpad or a cache to work out of");
}

}  // namespace xsim
