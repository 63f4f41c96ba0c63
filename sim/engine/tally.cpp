#include "sim/engine/tally.hpp"

#include <algorithm>

namespace xsim {

void Tally::add(const Tally& other, Count times, bool was_simulated) {
  cycles.add(other.cycles, times);
  transfer_cycles = checked_add(transfer_cycles, product(other.transfer_cycles, times));
  if (was_simulated) simulated_cycles += other.simulated_cycles;
  counters.resize(std::max(counters.size(), other.counters.size()));
  for (std::size_t component = 0; component < other.counters.size(); ++component) {
    std::vector<Count>& sums = counters[component];
    sums.resize(other.counters[component].size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] = checked_add(sums[i], product(other.counters[component][i], times));
    }
  }
}

Count Tally::counter(const Machine& machine, Role role, std::string_view name) const {
  const Component* component = machine.find(role);
  return component != nullptr ? counter(machine, *component, name) : 0;
}

Count Tally::counter(const Machine& machine, const Component& component,
                     std::string_view name) const {
  if (counters.empty()) return 0;
  const std::vector<CounterInfo>& declared = component.type->counters;
  const auto found = std::ranges::find(declared, name, &CounterInfo::name);
  return counters.at(&component - machine.components.data()).at(found - declared.begin());
}

void Tally::fill_in(Figures& figures, const Machine& machine) const {
  figures.cycles = cycles;
  figures.time_s = machine.clock.seconds(cycles.total());
  figures.simulated_s = machine.clock.seconds(simulated_cycles);
  figures.dram_read_bytes = counter(machine, Role::memory, "read_bytes");
  figures.dram_write_bytes = counter(machine, Role::memory, "write_bytes");
  figures.dram_peak_s =
      (real(figures.dram_read_bytes) + real(figures.dram_write_bytes)) / machine.peak_bandwidth();
  const Cycles compute = cycles.compute();
  const Cycles memory = std::max(transfer_cycles, cycles[Cause::memory]);
  if (cycles[Cause::launch] > std::max(compute, memory)) {
    figures.bottleneck = Bottleneck::overhead;
  } else {
    figures.bottleneck = memory > compute ? Bottleneck::memory : Bottleneck::compute;
  }
}

std::vector<ComponentResult> Tally::components(const Machine& machine) const {
  std::vector<ComponentResult> results;
  for (std::size_t index = 0; index < counters.size(); ++index) {
    const Component& component = machine.components[index];
    const std::vector<Count>& values = counters[index];
    ComponentResult& result =
        results.emplace_back(ComponentResult{component.name, component.type->name, {}, {}});
    for (std::size_t i = 0; i < values.size(); ++i) {
      result.counters.emplace_back(component.type->counters[i].name, values[i]);
    }
    for (const RatioInfo& ratio : component.type->ratios)
      result.ratios.emplace_back(ratio.name, ratio.of(values));
  }
  return results;
}

}  // namespace xsim
