#include "sim/machine/stores.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// A scratchpad as its readers and writers see it.
const ComponentType& store_type() {
  static const ComponentType type{.name = "scratchpad",
                                  .role = Role::memory,
                                  .summary = "SRAM that has addresses.",
                                  .parameters = find_component_type("scratchpad")->parameters,
                                  .counters = {{"read_bytes", Growth::reads, "Bytes read."},
                                               {"write_bytes", Growth::writes, "Bytes written."}},
                                  .configure = {},
                                  .pricing = find_component_type("scratchpad")->pricing};
  return type;
}

void make_store(Component& scratchpad) {
  scratchpad.type = &store_type();
  scratchpad.can.is_on_chip = true;
  scratchpad.can.bytes_in_flight = 0;
}

/// The arrays count the bytes that pass through it.
const ComponentType& accumulators_type() {
  static const ComponentType type{.name = "scratchpad",
                                  .role = Role::accumulators,
                                  .summary = "SRAM for the sums of a core's arrays.",
                                  .parameters = find_component_type("scratchpad")->parameters,
                                  .counters = {},
                                  .configure = {},
                                  .pricing = find_component_type("scratchpad")->pricing};
  return type;
}

void warn_of_keys(Component& scratchpad, std::initializer_list<const char*> keys,
                  std::string_view cause) {
  for (const char* key : keys) {
    if (const Node* given = scratchpad.keys.find(key))
      scratchpad.warnings.push_back(fmt::format("{}: {}.{} has no effect, since {}",
                                                given->where.text(), scratchpad.name, key, cause));
  }
}

void make_accumulators(Component& scratchpad, const Component& own) {
  if (scratchpad.count != own.count)
    throw InputError(scratchpad.place_of("count"),
                     fmt::format("{}.count: each of the {} cores needs one accumulator memory",
                                 scratchpad.name, own.count));
  warn_of_keys(scratchpad, {"request_size", "requests_in_flight", "latency"},
               "an accumulator memory has no DMA engine");
  scratchpad.type = &accumulators_type();
  scratchpad.can.bytes_in_flight = 0;
}

/// Whether requests are sent to it. Units that work in a memory send none.
bool is_named(const Machine& machine, const Component& component) {
  return std::ranges::any_of(machine.components, [&](const Component& front) {
    return front.role() > Role::vector_unit && machine.sends_to(front, component);
  });
}

/// Where requests start: in the cores, or on a machine without any, at its first level.
Component& entry_of(Machine& machine) {
  const auto dma = std::ranges::find_if(machine.components, is_dma, &Component::role);
  return dma != machine.components.end()
             ? *dma
             : machine.components[machine.index_of(machine.first_level())];
}

/// A shared scratchpad answers for its own addresses, so its senders reach the levels behind it
/// themselves.
void bypass_shared_scratchpads(Machine& machine) {
  for (Component& front : machine.components) {
    for (std::size_t i = 0; front.role() != Role::memory && i < front.next.size(); ++i) {
      const Component& back = machine.components[front.next[i]];
      if (!back.can.is_on_chip) continue;
      for (const std::size_t beyond : back.next) {
        if (std::ranges::count(front.next, beyond) == 0) front.next.push_back(beyond);
      }
    }
  }
  for (Component& store : machine.components) {
    if (!store.can.is_on_chip) continue;
    if (!store.next.empty() && !is_named(machine, store))
      store.warnings.push_back(
          fmt::format("{}: {}.next has no effect, since it is no other component's `next`",
                      store.place_of("next").text(), store.name));
    store.next.clear();
  }
}

/// A memory goes beside the first one. A scratchpad goes behind the first interconnect, or else in
/// front of the caches.
void attach(Machine& machine, Component& entry, const Component& store) {
  if (entry.role() == Role::memory) return;
  Component* last = &entry;
  Component* network = entry.role() == Role::interconnect ? &entry : nullptr;
  for (;;) {
    const auto onward = std::ranges::find_if(last->next, [&](std::size_t back) {
      return machine.components[back].role() != Role::memory;
    });
    if (onward == last->next.end()) break;
    last = &machine.components[*onward];
    if (network == nullptr && last->role() == Role::interconnect) network = last;
  }
  Component& sender = !store.can.is_on_chip ? *last : network != nullptr ? *network : entry;
  sender.next.push_back(machine.index_of(store));
}

/// Caches keep tensors on the chip by themselves, and a GPU's shared memory lasts only as long as a
/// block. Several cores reach each other through the one interconnect that they all send to.
void add_core_store(Machine& machine) {
  const Component* scratchpad = machine.find(Role::scratchpad);
  if (scratchpad == nullptr || machine.find(Role::cache) != nullptr ||
      machine.require(Role::vector_unit).can.vector.simt)
    return;
  std::size_t sender = machine.index_of(*scratchpad);
  if (scratchpad->count > 1) {
    const auto network = std::ranges::find_if(scratchpad->next, [&](std::size_t back) {
      return machine.components[back].can.follows_routes && machine.components[back].count == 1;
    });
    if (network == scratchpad->next.end()) return;
    sender = *network;
  }
  Component store = *scratchpad;
  make_store(store);
  store.is_default = true;
  store.next.clear();
  store.settings.clear();
  store.warnings.clear();
  // Its requests share the DMA engine's port.
  store.can.ports = 1;
  machine.components[sender].next.push_back(machine.components.size());
  machine.components.push_back(std::move(store));
}

void list_stores(Machine& machine, std::size_t from) {
  const Component& level = machine.components[from];
  if (level.role() == Role::memory) {
    if (std::ranges::count(machine.stores, from) > 0)
      throw InputError(
          level.keys.where,
          level.name + ": two ways lead to it, so a request would not know which to take");
    machine.stores.push_back(from);
  }
  for (const std::size_t back : level.next) list_stores(machine, back);
}

[[noreturn]] void refuse_as_without_memory(const Machine& machine) {
  throw InputError(machine.where,
                   "this machine has no memory. Add one; or, for tensors to lie in the "
                   "scratchpads, join the cores by one interconnect, without caches or `simt`");
}

void check_routes(const Machine& machine, const Component& level) {
  const Location where = level.place_of("next");
  if (level.next.empty() && level.role() > Role::vector_unit && level.role() < Role::memory)
    throw InputError(where, level.name + ": no memory lies behind it");
  if (level.role() == Role::interconnect && level.next.size() > 1 && !level.can.follows_routes)
    throw InputError(where,
                     fmt::format("{}: an interconnect of type {} has only one level behind it",
                                 level.name, level.type->name));
  if (level.role() == Role::cache && !machine.leads_to(level, machine.main_memory()))
    throw InputError(where, fmt::format("{}: a cache must lie on the way to {}, the first memory",
                                        level.name, machine.main_memory().name));
  for (const std::size_t back : level.next) {
    const Component& store = machine.components[back];
    if (store.can.is_on_chip && store.count > 1 && level.role() != Role::interconnect)
      throw InputError(store.place_of("count"),
                       fmt::format("{}: its {} instances need an interconnect in front, which "
                                   "spreads the addresses over them",
                                   store.name, store.count));
  }
}

}  // namespace

void share_other_scratchpads(Machine& machine, const std::vector<std::optional<Node>>& nexts) {
  const Component* own = machine.find(Role::scratchpad);
  const auto level_named = [&](const Node& given, Role role) -> const Component* {
    const Node& next = given.children.empty() ? given : given.children.front();
    const auto named = std::ranges::find_if(machine.components, [&](const Component& each) {
      return each.role() == role && equal_but_for_case(each.name, next.text);
    });
    return named != machine.components.end() ? &*named : nullptr;
  };
  for (const Component& unit : machine.components) {
    const std::optional<Node>& next = nexts[machine.index_of(unit)];
    if (unit.role() > Role::vector_unit || !next) continue;
    // A CPU's core works out of a cache.
    if (unit.role() == Role::vector_unit && level_named(*next, Role::cache) != nullptr)
      own = nullptr;
    if (const Component* named = level_named(*next, Role::scratchpad)) {
      own = named;
      break;
    }
  }
  std::vector<const Component*> for_sums;
  bool has_wiring = false;
  for (const Component& unit : machine.components) {
    const std::optional<Node>& next = nexts[machine.index_of(unit)];
    if (unit.role() == Role::matrix_unit && next && next->children.size() == 2)
      for_sums.push_back(level_named(next->children.back(), Role::scratchpad));
    has_wiring |= next.has_value();
  }
  for (Component& component : machine.components) {
    if (component.role() != Role::scratchpad || &component == own) continue;
    if (own != nullptr && std::ranges::count(for_sums, &component) > 0) {
      make_accumulators(component, *own);
      continue;
    }
    const Component* array = machine.find(Role::matrix_unit);
    if (!has_wiring && array != nullptr && own != nullptr && own->count == component.count &&
        component.can.capacity < own->can.capacity)
      component.warnings.push_back(fmt::format(
          "{0}: {1} is taken as a scratchpad that all cores share. Say so with `next: {3}` on {2}, "
          "or make it an accumulator memory with `next: [{3}, {1}]`",
          component.keys.where.text(), component.name, array->name, own->name));
    warn_of_keys(component, {"request_size", "requests_in_flight"},
                 "a shared scratchpad has no DMA engine");
    make_store(component);
  }
}

void connect_stores(Machine& machine) {
  bypass_shared_scratchpads(machine);
  Component& entry = entry_of(machine);
  for (const Component& store : machine.components) {
    if (store.role() == Role::memory && !is_named(machine, store)) attach(machine, entry, store);
  }
  const std::size_t first = machine.index_of(entry);
  add_core_store(machine);

  list_stores(machine, first);
  std::ranges::stable_partition(
      machine.stores, [&](std::size_t index) { return !machine.components[index].can.is_on_chip; });
  std::ranges::stable_partition(
      machine.stores, [&](std::size_t index) { return !machine.components[index].is_default; });
  if (machine.stores.size() > max_stores)
    throw InputError(machine.where,
                     fmt::format("a machine has at most {} memories and scratchpads", max_stores));
  if (machine.stores.empty()) refuse_as_without_memory(machine);
  for (Component& level : machine.components) {
    if (level.role() <= Role::vector_unit) continue;
    std::ranges::stable_partition(level.next, [&](std::size_t back) {
      return machine.leads_to(machine.components[back], machine.main_memory());
    });
    check_routes(machine, level);
  }
}

}  // namespace xsim
