#include "sim/runtime/components.hpp"

#include <fmt/format.h>

#include "sim/base/units.hpp"
#include "sim/chip/traffic.hpp"
#include "sim/machine/costs.hpp"

namespace xsim {
namespace {

void add_load(const Machine& machine, const Component& component, const Tally& whole,
              const RunResult& run, ComponentResult& result) {
  if (component.role() <= Role::vector_unit) {
    result.load = share(real(whole.counter(machine, component, "busy_cycles")),
                        real(run.total.cycles.total()) * real(component.count * run.chips));
    return;
  }
  const Traffic traffic = traffic_of(machine, component, whole);
  result.traffic_bytes = traffic.bytes;
  // A CPU's load queue has no banks of its own to limit it.
  if (component.is_default) return;
  result.peak_bytes_per_second = machine.bandwidth_of(component) * real(run.chips);
  result.load = share(traffic.min_time_s, real(run.chips) * run.total.time_s);
}

ComponentResult result_of(const Machine& machine, const Component& component, const Tally& whole,
                          const RunResult& run) {
  const std::vector<Count>& values = whole.counters.at(&component - machine.components.data());
  ComponentResult result{component.name, component.type->name, {}, {}, component.count};
  for (std::size_t i = 0; i < values.size(); ++i)
    result.counters.emplace_back(component.type->counters[i].name, values[i]);
  for (const RatioInfo& ratio : component.type->ratios)
    result.ratios.emplace_back(ratio.name, ratio.of(values));
  if (const Component* next = machine.behind(component);
      next != nullptr && next != machine.core_store())
    result.next = next->name;
  add_load(machine, component, whole, run, result);
  result.energy_j = whole.switching_energy(machine, component);
  if (const Component* store = machine.core_store(); store != nullptr && is_dma(component.role())) {
    for (const CounterInfo& counter : store->type->counters)
      result.counters.emplace_back(counter.name, whole.counter(machine, *store, counter.name));
    result.energy_j += whole.switching_energy(machine, *store);
  }
  return result;
}

}  // namespace

void add_components(const Machine& machine, const Tally& whole, RunResult& result) {
  const double static_w = static_watts(machine) * real(result.chips);
  for (const Component& component : machine.components) {
    if (&component == machine.core_store()) continue;
    const double instances = real(component.count * result.chips);
    result.area_mm2 += instances * component.costs.area_mm2;
    if (whole.counters.empty()) continue;
    ComponentResult& own =
        result.components.emplace_back(result_of(machine, component, whole, result));
    own.energy_j += instances * component.costs.static_w.value_or(0) * result.total.time_s;
    own.area_mm2 = instances * component.costs.area_mm2;
  }
  for (OpResult& op : result.ops) op.figures.energy_j += static_w * op.figures.time_s;
  result.total.energy_j += static_w * result.total.time_s;
  const double per_chip = result.total.power_w() / real(result.chips);
  if (machine.tdp_w > 0 && per_chip > machine.tdp_w && !machine.throttles &&
      !whole.counters.empty()) {
    result.warnings.push_back(
        fmt::format("a chip draws {} and its tdp is {}; a real one would lower its clock, as "
                    "`throttles: true` does",
                    format_si(per_chip, "W"), format_si(machine.tdp_w, "W")));
  }
}

void add_dirty_bytes(const Machine& machine, std::span<const Count> bytes, RunResult& result) {
  if (bytes.empty()) return;
  Count maximum = 0;
  for (const Component* cache : machine.caches()) {
    const auto own = std::ranges::find(result.components, cache->name, &ComponentResult::name);
    if (own == result.components.end()) continue;
    const Count left = product(bytes[cache - machine.components.data()], result.chips);
    own->dirty_bytes = left;
    maximum = std::max(maximum, left);
  }
  constexpr double min_share = 0.02;
  if (real(maximum) <=
      min_share * real(result.total.dram_read_bytes + result.total.dram_write_bytes))
    return;
  result.notes.push_back(
      fmt::format("an op pays for earlier ops' write-backs, not for its own last ones; {} are "
                  "still dirty at the end",
                  format_si(real(maximum), "B")));
}

}  // namespace xsim
