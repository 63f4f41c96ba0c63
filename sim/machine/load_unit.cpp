#include "sim/machine/load_unit.hpp"

#include <fmt/format.h>

namespace xsim {

void add_load_unit(Machine& machine, std::vector<std::optional<Node>>& nexts) {
  const Component* core = machine.find(Role::vector_unit);
  if (core == nullptr) return;
  if (machine.find(Role::scratchpad) != nullptr) {
    if (core->keys.find("load_queue") != nullptr)
      reject(core->keys, "load_queue",
             "this unit works out of a scratchpad; set its requests_in_flight");
    return;
  }
  // The queue's entries travel in groups, so that an event covers several lines.
  constexpr Count groups = 8;
  const Count vector_bytes = 4 * core->can.vector.lanes;
  const Count entries = core->can.bytes_in_flight / vector_bytes;
  const auto group = static_cast<Count>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<Count>(1, entries / groups))));
  Node keys{Node::Kind::map, core->name + "_loads", "", {}, core->keys.where};
  // The unit's own ports limit its loads, so these banks never do.
  for (const auto& [key, value] : std::vector<std::pair<std::string, std::string>>{
           {"size", "1 GiB"},
           {"banks", "65536"},
           {"ports", "16"},
           {"latency", "0"},
           {"request_size", fmt::format("{} B", std::min(MiB, group * vector_bytes))},
           {"requests_in_flight", std::to_string(entries / group)}}) {
    keys.overlay(Node::scalar(key, value, keys.where));
  }
  const ComponentType* type = find_component_type("scratchpad");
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
  machine.components.push_back({type->configure(keys, machine.clock), keys.key, type, core->count,
                                std::nullopt, true, keys});
  nexts.push_back(behind);
}

void size_load_unit(Machine& machine) {
  if (machine.architecture != Architecture::cpu) return;
  Component& unit = machine.components.back();
  const std::vector<const Component*> caches = machine.caches();
  if (caches.empty())
    throw InputError(unit.keys.where, "a simd core needs a scratchpad or a cache to work out of");
  const Component& home = *caches[std::min<std::size_t>(1, caches.size() - 1)];
  unit.can.capacity = home.can.capacity * home.count / unit.count;
  unit.keys.overlay(Node::scalar("size", "", home.place_of("size")));
}

}  // namespace xsim
