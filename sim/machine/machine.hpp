#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "sim/base/address_space.hpp"
#include "sim/machine/calibration.hpp"
#include "sim/machine/component/component_type.hpp"
#include "sim/machine/stack.hpp"
#include "sim/machine/technology.hpp"

namespace xsim {

/// A component's keys for energy and area, which are read once its neighbours are known.
struct GivenCosts {
  Node keys;
  std::optional<double> area_mm2;
  std::optional<double> static_w;
};

/// One named entry of a machine, standing for `count` alike instances.
struct Component : Configured {
  std::string name;
  const ComponentType* type = nullptr;
  Count count = 1;
  /// The indices of the levels behind it, of which the first leads to the main memory. Empty for a
  /// memory.
  std::vector<std::size_t> next;
  /// The config left it out, and a default was added.
  bool is_default = false;
  /// Its keys as they were written.
  Node keys;
  GivenCosts given_costs{};
  Costs costs{};

  [[nodiscard]] Location place_of(std::string_view key) const {
    const Node* given = keys.find(key);
    return given != nullptr ? given->where : keys.where;
  }
  [[nodiscard]] Role role() const { return type->role; }
  [[nodiscard]] bool is_off_chip() const {
    return role() == Role::link || (role() == Role::memory && !can.is_on_chip);
  }
  /// Whether it is an array that keeps its sums in an accumulator memory.
  [[nodiscard]] bool has_accumulators() const {
    return role() == Role::matrix_unit && next.size() > 1;
  }
  /// Which of `behind`'s instances serves `instance`, unless this one interleaves.
  [[nodiscard]] Count instance_behind(Count instance, const Component& behind) const {
    return instance * behind.count / count;
  }
};

/// An instance of the scratchpad or the load queue, and the instances of the units that work out of
/// it.
struct Core {
  std::vector<Count> arrays;
  /// Those of the first vector unit, and of each kind of unit after it in `Machine::unit_kinds`.
  std::vector<Count> vectors;
  std::vector<std::vector<Count>> further_units;

  [[nodiscard]] const std::vector<Count>& units_of(std::size_t kind) const {
    return kind == 0 ? arrays : kind == 1 ? vectors : further_units[kind - 2];
  }
};

/// The units that a kernel needs on a core.
struct Needs {
  bool array = false;
  bool vector = false;

  [[nodiscard]] bool met_by(const Core& core) const {
    return (!array || !core.arrays.empty()) && (!vector || !core.vectors.empty());
  }
};

/// The share of the cores' scratchpads that tensors may take from the tiles.
constexpr double max_resident_share = 0.875;

/// A validated machine.
struct Machine {
  std::string name;
  Location where;
  Clock clock;
  /// What datasheet peaks are quoted at.
  Clock boost_clock;
  Count command_window = 0;
  Stack stack;
  /// The file at the end of the stack's chain of `extends`; empty if it extends none.
  std::string stack_family;
  /// What `calibrate` may change, by dotted key: two bounds each, or for `stack` its choices.
  std::optional<Node> free;
  std::optional<double> chip_hour_price;
  std::optional<Calibration> calibration;
  /// The thermal design power; 0 if unknown.
  double tdp_w = 0;
  /// The clock falls until the power is within that.
  bool throttles = false;
  Technology technology;
  /// The config with all its changes, from which `at_clock` builds it again.
  std::shared_ptr<const Node> document;
  /// Warnings that every run prints.
  std::vector<std::string> caveats;
  std::vector<Setting> settings;
  std::vector<Component> components;
  /// The components that tensors can lie in, by the number of their address range: the memories in
  /// the order in which they fill, the shared scratchpads, and last the cores' own.
  std::vector<std::size_t> stores;
  /// The vector units, and for each VectorFunction the position among them of the one that runs it.
  /// The first also runs the matmuls on the lanes.
  std::vector<std::size_t> engines;
  std::array<std::size_t, vector_functions.size()> engine_of{};
  /// The compute units by kind: the first arrays (past the components if there are none), the
  /// vector units, further arrays, and the units in a memory.
  std::vector<std::size_t> unit_kinds;
  /// For each dtype, the kind of array that multiplies it; and the kind that works in a memory.
  std::array<std::size_t, dtypes.size()> array_of{};
  std::optional<std::size_t> kind_in_memory;
  /// Empty on a memory-only machine.
  std::vector<Core> cores;

  [[nodiscard]] const Component* find(Role role) const;
  /// Throws InputError if the machine has none.
  [[nodiscard]] const Component& require(Role role) const;
  /// Its cores work straight from their caches.
  [[nodiscard]] bool is_cpu() const { return find(Role::load_queue) != nullptr; }
  /// Its cores work out of scratchpads. A memory-only machine is neither.
  [[nodiscard]] bool is_accelerator() const { return !cores.empty() && !is_cpu(); }
  /// What moves the cores' tiles: the scratchpad's DMA engine, or a CPU's load queue. Throws
  /// InputError on a memory-only machine.
  [[nodiscard]] const Component& dma() const;
  [[nodiscard]] const Component* behind(const Component& component) const {
    return component.next.empty() ? nullptr : &components[component.next.front()];
  }
  [[nodiscard]] std::size_t index_of(const Component& component) const {
    return static_cast<std::size_t>(&component - components.data());
  }
  [[nodiscard]] bool sends_to(const Component& front, const Component& back) const {
    return std::ranges::count(front.next, index_of(back)) > 0;
  }
  /// Whether requests to `level` can end in `store`.
  [[nodiscard]] bool leads_to(const Component& level, const Component& store) const;
  [[nodiscard]] const Component& store(std::size_t number) const {
    return components[stores[number]];
  }
  /// The first memory; on a chip without one, a scratchpad.
  [[nodiscard]] const Component& main_memory() const { return store(0); }
  /// The cores' scratchpads as a store; null if they have no addresses. Reports count it as part of
  /// the scratchpad.
  [[nodiscard]] const Component* core_store() const;
  /// Where a replayed address trace enters: the first level behind the cores.
  [[nodiscard]] const Component& first_level() const;
  /// The levels that a request for a store passes, in order and with the store.
  [[nodiscard]] std::vector<const Component*> memory_path(std::size_t store_number = 0) const;

  [[nodiscard]] const Component& engine_for(VectorFunction function) const {
    return components[engines.at(engine_of.at(static_cast<std::size_t>(function)))];
  }
  /// The arrays with the highest peak for `dtype`, or else the first. Null if there are none.
  [[nodiscard]] const Component* array_for(Dtype dtype) const;
  /// The units that work in a memory, or null.
  [[nodiscard]] const Component* units_in_memory() const {
    return kind_in_memory ? &components[unit_kinds[*kind_in_memory]] : nullptr;
  }
  [[nodiscard]] bool has_units(const Component& memory) const {
    return kind_in_memory && behind(*units_in_memory()) == &memory;
  }
  /// The peak at which those read their banks.
  [[nodiscard]] double bank_bandwidth() const;
  /// The number of chiplets or sockets.
  [[nodiscard]] Count dies() const;
  /// Of all vector units together.
  [[nodiscard]] double peak_function_flops() const;
  [[nodiscard]] double peak_flops(Dtype dtype) const;
  [[nodiscard]] double peak_vector_flops(Dtype dtype = Dtype::fp32) const;
  /// The peak of all instances of a vector unit.
  [[nodiscard]] double flops_of(const Component& unit, Dtype dtype) const;
  /// The peak bandwidth of all instances of a level; for an interconnect, in one direction.
  [[nodiscard]] double bandwidth_of(const Component& level) const;
  /// The seconds that these bytes take at the level's peak bandwidth.
  [[nodiscard]] double min_time_in(const Component& level, double reads, double writes) const;
  /// That of the main memory.
  [[nodiscard]] double peak_bandwidth() const;
  /// Whether a store is a memory or, on a chip without one, a scratchpad in its place.
  [[nodiscard]] bool is_tier(std::size_t store_number) const;
  [[nodiscard]] bool has_several_tiers() const { return stores.size() > 1 && is_tier(1); }
  /// The bytes that tensors may take of a store, if they get that share of the cores' scratchpads.
  [[nodiscard]] Count room_in(std::size_t store_number,
                              double share_of_cores = max_resident_share) const;
  /// The room in all tiers.
  [[nodiscard]] Count memory_capacity() const;
  [[nodiscard]] Count cache_capacity() const;
  /// The caches on the memory path, in order.
  [[nodiscard]] std::vector<const Component*> caches() const;
  /// Where a core's tiles lie: the scratchpad, or a CPU's second cache, or its only one.
  [[nodiscard]] const Component& tile_store() const;
  /// One core's share of `tile_store`, in bytes.
  [[nodiscard]] Count tile_capacity() const;
  /// The bytes of one core's register file; 0 if it has none.
  [[nodiscard]] Count register_file() const;
  /// The bytes of one core's accumulator memory; 0 if it has none.
  [[nodiscard]] Count accumulator_capacity() const;
  /// Whether one read can fill the scratchpads of several cores.
  [[nodiscard]] bool can_multicast() const;
};

}  // namespace xsim
