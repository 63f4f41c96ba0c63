#include "sim/chip/tally.hpp"

#include <algorithm>

#include "sim/chip/traffic.hpp"

namespace xsim {

namespace {

std::size_t index_of(const Component& component, std::string_view name) {
  const std::vector<CounterInfo>& declared = component.type->counters;
  return std::ranges::find(declared, name, &CounterInfo::name) - declared.begin();
}

}  // namespace

Tally Tally::of_host(const Machine& machine, Cycles cycles) {
  Tally tally;
  tally.cycles[Cause::launch] = tally.host_cycles = cycles;
  for (const Component& component : machine.components) {
    std::vector<Count>& values = tally.counters.emplace_back(component.type->counters.size());
    if (component.role() <= Role::vector_unit)
      values[static_cast<std::size_t>(Cause::launch)] = product(cycles, component.count);
  }
  return tally;
}

void Tally::add(const Tally& other, Count times, bool was_simulated) {
  cycles.add(other.cycles, times);
  transfer_cycles = checked_add(transfer_cycles, product(other.transfer_cycles, times));
  host_cycles = checked_add(host_cycles, product(other.host_cycles, times));
  hidden_cycles = checked_add(hidden_cycles, product(other.hidden_cycles, times));
  margin_cycles += other.margin_cycles * real(times);
  if (was_simulated) simulated_cycles += other.simulated_cycles;
  saved_j.resize(std::max(saved_j.size(), other.saved_j.size()));
  for (std::size_t i = 0; i < other.saved_j.size(); ++i)
    saved_j[i] += other.saved_j[i] * real(times);
  counters.resize(std::max(counters.size(), other.counters.size()));
  for (std::size_t component = 0; component < other.counters.size(); ++component) {
    std::vector<Count>& sums = counters[component];
    sums.resize(other.counters[component].size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = checked_add(sums[i], product(other.counters[component][i], times));
    }
  }
}

void Tally::add_waits(const Machine& machine, Cause cause, Cycles waits) {
  cycles[cause] += waits;
  for (const Component& unit : machine.components) {
    if (unit.role() <= Role::vector_unit)
      counters[machine.index_of(unit)][static_cast<std::size_t>(cause)] +=
          product(waits, unit.count);
  }
}

void remove_cycles(std::span<Count> by_cause, Cycles cycles) {
  using enum Cause;
  for (const Cause cause : {other_unit, memory, idle, link, launch, dependency, fill_drain, busy}) {
    Count& own = by_cause[static_cast<std::size_t>(cause)];
    const Cycles taken = std::min(cycles, own);
    own -= taken;
    cycles -= taken;
  }
}

void Tally::remove_waits(const Machine& machine, Cycles waits) {
  remove_cycles(cycles.spent, waits);
  for (const Component& unit : machine.components) {
    if (unit.role() <= Role::vector_unit && !counters.empty())
      remove_cycles(counters[machine.index_of(unit)], product(waits, unit.count));
  }
}

Count Tally::counter(const Machine& machine, Role role, std::string_view name) const {
  Count sum = 0;
  for (const Component& component : machine.components) {
    if (component.role() == role) sum = checked_add(sum, counter(machine, component, name));
  }
  return sum;
}

Count Tally::counter(const Machine& machine, const Component& component,
                     std::string_view name) const {
  return counters.empty()
             ? 0
             : counters.at(&component - machine.components.data()).at(index_of(component, name));
}

Count& Tally::counter(const Machine& machine, const Component& component, std::string_view name) {
  return counters.at(&component - machine.components.data()).at(index_of(component, name));
}

Count Tally::off_chip(const Machine& machine, std::string_view name) const {
  Count sum = 0;
  for (const std::size_t index : machine.stores) {
    const Component& memory = machine.components[index];
    if (!memory.can.is_on_chip) sum = checked_add(sum, counter(machine, memory, name));
  }
  return sum;
}

Count Tally::accumulator_bytes(const Machine& machine) const {
  Count sum = 0;
  for (const Component& array : machine.components) {
    if (array.has_accumulators())
      sum = checked_add(sum, counter(machine, array, "accumulator_bytes"));
  }
  return sum;
}

double Tally::switching_energy(const Machine& machine, const Component& component) const {
  double joules = saved_j.empty() ? 0 : -saved_j[machine.index_of(component)];
  if (component.role() == Role::accumulators)
    return joules +
           component.costs.joules.at("accumulator_bytes") * real(accumulator_bytes(machine));
  for (const auto& [name, each] : component.costs.joules)
    joules += each * real(counter(machine, component, name));
  // The units count what they move in the scratchpad, whose cells spend the energy.
  const auto per_byte = component.costs.joules.find("load_bytes");
  if (per_byte == component.costs.joules.end()) return joules;
  for (const Role unit : {Role::matrix_unit, Role::vector_unit})
    joules += per_byte->second * real(counter(machine, unit, "buffer_bytes"));
  return joules;
}

void Tally::fill_in(Figures& figures, const Machine& machine) const {
  figures.cycles = cycles;
  figures.time_s = machine.clock.seconds(cycles.total());
  figures.margin_s = margin_cycles / machine.clock.hertz();
  figures.host_s = machine.clock.seconds(host_cycles);
  figures.simulated_s = machine.clock.seconds(simulated_cycles);
  figures.dram_read_bytes = off_chip(machine, "read_bytes");
  figures.dram_write_bytes = off_chip(machine, "write_bytes");
  figures.dram_peak_s = 0;
  for (const std::size_t index : machine.stores) {
    const Component& memory = machine.components[index];
    // On a chip without a memory, the scratchpad takes its place.
    if (memory.can.is_on_chip && index != machine.stores.front()) continue;
    figures.dram_peak_s =
        std::max(figures.dram_peak_s, traffic_of(machine, memory, *this).min_time_s);
  }
  figures.energy_j = 0;
  for (const Component& component : machine.components)
    figures.energy_j += switching_energy(machine, component);
  const Cycles compute = cycles.compute() + cycles[Cause::dependency];
  // Loads that run far ahead keep a DMA engine busy without stalling the units.
  const bool is_hidden =
      4 * cycles[Cause::memory] < compute && figures.dram_peak_s < machine.clock.seconds(compute);
  const Cycles memory =
      is_hidden ? cycles[Cause::memory] : std::max(transfer_cycles, cycles[Cause::memory]);
  if (cycles[Cause::link] > std::max({compute, cycles[Cause::memory], cycles[Cause::launch]})) {
    figures.bottleneck = Bottleneck::link;
  } else if (cycles[Cause::launch] > std::max(compute, memory)) {
    figures.bottleneck = Bottleneck::overhead;
  } else {
    figures.bottleneck = memory > compute ? Bottleneck::memory : Bottleneck::compute;
  }
}

}  // namespace xsim
