#include "sim/machine/machine.hpp"

#include <algorithm>

namespace xsim {

const Component* Machine::find(Role role) const {
  const auto found = std::ranges::find(components, role, &Component::role);
  return found == components.end() ? nullptr : &*found;
}

const Component& Machine::require(Role role) const {
  if (const Component* found = find(role)) return *found;
  const std::vector<const ComponentType*> types = component_types();
  const ComponentType* wanted = *std::ranges::find(types, role, &ComponentType::role);
  throw InputError(where,
                   "this needs a component of type " + wanted->name + ", and the machine has none");
}

const Component& Machine::dma() const {
  const Component* queue = find(Role::load_queue);
  return queue != nullptr ? *queue : require(Role::scratchpad);
}

const Component& Machine::first_level() const {
  if (const auto mover = std::ranges::find_if(components, is_dma, &Component::role);
      mover != components.end())
    return *behind(*mover);
  const auto is_behind_data = [&](const Component& level) {
    return std::ranges::any_of(components, [&](const Component& other) {
      return !other.can.holds_instructions && sends_to(other, level);
    });
  };
  return *std::ranges::find_if(components, [&](const Component& level) {
    return level.role() != Role::link && !level.can.holds_instructions && !is_behind_data(level);
  });
}

bool Machine::leads_to(const Component& level, const Component& store) const {
  return &level == &store || std::ranges::any_of(level.next, [&](std::size_t back) {
    return leads_to(components[back], store);
  });
}

const Component* Machine::core_store() const {
  const Component& last = components[stores.back()];
  return last.is_default ? &last : nullptr;
}

std::vector<const Component*> Machine::memory_path(std::size_t store_number) const {
  const Component& end = store(store_number);
  std::vector<const Component*> path;
  if (cores.empty()) path.push_back(&first_level());
  for (const Component* level = cores.empty() ? path.back() : &dma(); level != &end;) {
    const auto back = std::ranges::find_if(
        level->next, [&](std::size_t index) { return leads_to(components[index], end); });
    level = path.emplace_back(&components[*back]);
  }
  return path;
}

const Component* Machine::array_for(Dtype dtype) const {
  const std::size_t kind = array_of.at(static_cast<std::size_t>(dtype));
  return kind == 0 ? find(Role::matrix_unit) : &components[unit_kinds[kind]];
}

double Machine::bank_bandwidth() const {
  const Component* units = units_in_memory();
  return units != nullptr ? real(units->count) * behind(*units)->can.bank_access.bytes_per_second
                          : 0;
}

Count Machine::dies() const {
  Count dies = 1;
  for (const Component& component : components) dies = std::max(dies, component.can.dies);
  return dies;
}

double Machine::peak_flops(Dtype dtype) const {
  const Component* array = array_for(dtype);
  if (array == nullptr) return 0;
  return 2 * real(array->count) * array->can.array.macs_per_cycle(dtype) * clock.hertz();
}

double Machine::flops_of(const Component& unit, Dtype dtype) const {
  return real(unit.count) * unit.can.vector.flops_per_cycle(dtype) * clock.hertz();
}

double Machine::peak_vector_flops(Dtype dtype) const {
  const Component* vector = find(Role::vector_unit);
  return vector != nullptr ? flops_of(*vector, dtype) : 0;
}

double Machine::peak_function_flops() const {
  double flops = 0;
  for (const std::size_t index : engines) flops += flops_of(components[index], Dtype::fp32);
  return flops;
}

double Machine::min_time_in(const Component& level, double reads, double writes) const {
  // An interconnect carries reads and writes on separate links.
  if (level.role() == Role::interconnect)
    return share(std::max(reads, writes), bandwidth_of(level));
  const double write_port = real(level.count) * level.can.write_port;
  if (write_port == 0) return share(reads + writes, bandwidth_of(level));
  return std::max(reads / (bandwidth_of(level) - write_port), writes / write_port);
}

double Machine::bandwidth_of(const Component& level) const {
  if (level.role() != Role::interconnect)
    return real(level.count * level.can.ports) * level.can.bytes_per_second;
  Count senders = 0;
  for (const Component& front : components) {
    if (sends_to(front, level))
      senders += front.count * (front.role() == Role::interconnect ? level.count : 1);
  }
  const double inward = real(std::max<Count>(1, senders)) * level.can.link_bytes_per_second;
  Count targets = 0;
  for (const std::size_t back : level.next) targets += components[back].count;
  const double outward = real(level.count * targets) * level.can.bytes_per_second;
  return outward > 0 ? std::min(inward, outward) : inward;
}

double Machine::peak_bandwidth() const { return bandwidth_of(main_memory()); }

bool Machine::is_tier(std::size_t store_number) const {
  return store(store_number).can.is_on_chip == main_memory().can.is_on_chip;
}

Count Machine::room_in(std::size_t store_number, double share_of_cores) const {
  const Component& component = store(store_number);
  const Count whole = product(component.count, component.can.capacity);
  return &component == core_store() ? rounded(share_of_cores * real(whole)) : whole;
}

Count Machine::memory_capacity() const {
  Count bytes = 0;
  for (std::size_t number = 0; number < stores.size(); ++number) {
    if (is_tier(number)) bytes = checked_add(bytes, room_in(number));
  }
  return bytes;
}

Count Machine::cache_capacity() const {
  Count bytes = 0;
  for (const Component& level : components) {
    if (level.role() == Role::cache) bytes += level.count * level.can.capacity;
  }
  return bytes;
}

std::vector<const Component*> Machine::caches() const {
  std::vector<const Component*> levels = memory_path();
  std::erase_if(levels, [](const Component* level) { return level->role() != Role::cache; });
  return levels;
}

const Component& Machine::tile_store() const {
  if (!is_cpu()) return require(Role::scratchpad);
  const std::vector<const Component*> levels = caches();
  return *levels[std::min<std::size_t>(1, levels.size() - 1)];
}

Count Machine::tile_capacity() const {
  const Component& store = tile_store();
  return store.can.capacity * store.count / std::ssize(cores);
}

Count Machine::register_file() const {
  const Component& lanes = require(Role::vector_unit);
  return lanes.can.capacity * std::max<Count>(1, lanes.count / std::ssize(cores));
}

Count Machine::accumulator_capacity() const {
  const Component* memory = find(Role::accumulators);
  return memory != nullptr ? memory->can.capacity : 0;
}

bool Machine::can_multicast() const {
  const Component& first = first_level();
  return first.can.multicast && first.count == 1;
}

}  // namespace xsim
