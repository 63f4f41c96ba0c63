#include "sim/compile/placement/homes.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/compile/placement/stays.hpp"

namespace xsim {
namespace {

const std::optional<Node>& key_for(const Places& places, Content content) {
  if (content == Content::activations) return places.activations;
  return content == Content::kv_cache ? places.kv : places.weights;
}

std::size_t store_named(const Machine& machine, const Node& key) {
  return located(key.where, "place." + key.key, [&]() -> std::size_t {
    std::vector<std::string> names;
    for (std::size_t store = 0; store < machine.stores.size(); ++store) {
      if (equal_but_for_case(names.emplace_back(machine.store(store).name), key.value()))
        return store;
    }
    const Component* scratchpad = machine.find(Role::scratchpad);
    if (scratchpad != nullptr && equal_but_for_case(scratchpad->name, key.value()))
      throw ValueError(
          quote(key.value()) +
          " holds only tiles. For tensors to lie there, one interconnect must join the "
          "cores, and the machine may have neither caches nor `simt` lanes");
    throw ValueError(unknown_name("memory or scratchpad", key.value(), names));
  });
}

/// If no tier has room, the one that comes nearest; but the cores keep theirs for the tiles.
std::size_t first_with_room(const Machine& machine, std::span<const Count> room, Count bytes) {
  std::size_t roomiest = 0;
  for (std::size_t store = 0; store < room.size() && machine.is_tier(store); ++store) {
    if (room[store] >= bytes) return store;
    if (room[store] > room[roomiest] && &machine.store(store) != machine.core_store())
      roomiest = store;
  }
  return roomiest;
}

}  // namespace

std::vector<Home> find_homes(const Machine& machine, const Workload& workload,
                             std::vector<std::string>& warnings) {
  const std::vector<Storage>& storages = workload.storages.all();
  std::vector<Home> homes(storages.size());
  std::vector<Count> room;
  room.reserve(machine.stores.size());
  for (std::size_t store = 0; store < machine.stores.size(); ++store)
    room.push_back(machine.room_in(store));
  const auto settle = [&](std::size_t storage, const Home& home) {
    homes[storage] = home;
    room[home.store] -= bytes_on_a_chip(workload, storages[storage]);
  };
  using enum Content;
  for (const Content content : {activations, kv_cache, weights, experts}) {
    const std::optional<Node>& key = key_for(workload.places, content);
    if (!key) continue;
    const Home home{store_named(machine, *key), &*key};
    for (std::size_t i = 0; i < storages.size(); ++i) {
      if (storages[i].content == content) settle(i, home);
    }
  }
  // The busiest kinds come first, and so get the first memory.
  for (const Content content : {activations, kv_cache, weights, experts}) {
    for (std::size_t i = 0; i < storages.size(); ++i) {
      if (storages[i].content == content && homes[i].key == nullptr)
        settle(i, {first_with_room(machine, room, bytes_on_a_chip(workload, storages[i]))});
    }
  }
  // The simulator warns of a workload that is too large for all the memories together.
  for (std::size_t store = 0; machine.has_several_tiers() && store < room.size(); ++store) {
    if (room[store] < 0 && machine.is_tier(store))
      warnings.push_back(
          fmt::format("the tensors in {} need {} more than it holds; they are timed "
                      "as if they fitted",
                      printable(machine.store(store).name), format_bytes(-room[store])));
  }
  return homes;
}

}  // namespace xsim
