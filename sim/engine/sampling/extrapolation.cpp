#include "sim/engine/sampling/extrapolation.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

double ratio(double full, double own) { return own > 0 ? full / own : 1; }

Count rounded(double value) {
  if (value >= real(never)) throw_too_large();
  return std::llround(value);
}

Cycles own_cycles(const CyclesByCause& spent) {
  return spent.compute() + spent[Cause::dependency] + spent[Cause::launch];
}

/// Blocks go to whichever core is free, so over many waves all cores get about the same.
void even_out(std::vector<UnitLedger>& ledgers) {
  std::array<CyclesByCause, 2> sums{};
  std::array<Count, 2> units{};
  for (const UnitLedger& ledger : ledgers) {
    sums.at(ledger.is_array ? 0 : 1).add(ledger.spent, 1);
    ++units.at(ledger.is_array ? 0 : 1);
  }
  for (UnitLedger& ledger : ledgers) {
    ledger.spent = sums.at(ledger.is_array ? 0 : 1);
    for (Cycles& cycles : ledger.spent.spent) cycles /= units.at(ledger.is_array ? 0 : 1);
  }
}

/// Its waits take up the difference.
void fit(CyclesByCause& spent, Cycles total) {
  const Cycles room = total - own_cycles(spent);
  spent[Cause::idle] = std::min(spent[Cause::idle], room);
  const Cycles waits = spent[Cause::memory] + spent[Cause::other_unit] + spent[Cause::link];
  const Cycles wanted = room - spent[Cause::idle];
  if (waits == 0) {
    spent[Cause::idle] = room;
    return;
  }
  spent[Cause::other_unit] = scaled(spent[Cause::other_unit], wanted, waits);
  spent[Cause::link] =
      std::min(scaled(spent[Cause::link], wanted, waits), wanted - spent[Cause::other_unit]);
  spent[Cause::memory] = wanted - spent[Cause::other_unit] - spent[Cause::link];
}

}  // namespace

Demand Extrapolation::share_of(const Demand& whole, const Launch& launch) {
  Demand part;
  part.add(whole, real(launch.blocks_run()) / real(launch.blocks()));
  return part;
}

void Extrapolation::stretch(std::vector<UnitLedger>& ledgers, double weighted_cycles) const {
  if (skips_waves_) even_out(ledgers);
  const double bytes_per_cycle = peak_bytes_per_cycle(*machine_);
  const double memory_share = own_->whole.memory_traffic() / bytes_per_cycle / weighted_cycles;
  // Cores that share a busy memory even out; those that do not are as slow as the slowest.
  double slowest = weighted_cycles;
  for (const UnitLedger& ledger : ledgers) {
    if (ledger.spent.compute() > 0)
      slowest = std::max(slowest, real(ledger.spent.total() - ledger.spent[Cause::idle]));
  }
  weighted_cycles += std::max(0.0, 1 - 2 * memory_share) * (slowest - weighted_cycles);

  Cycles total = 0;
  double compute_share = 0;
  double compute_ratio = 1;
  for (UnitLedger& ledger : ledgers) {
    const std::size_t kind = ledger.is_array ? 0 : 1;
    const double scale = ratio(wanted_.unit_cycles.at(kind), own_->whole.unit_cycles.at(kind));
    if (real(ledger.spent.compute()) > compute_share * weighted_cycles) {
      compute_share = std::min(1.0, real(ledger.spent.compute()) / weighted_cycles);
      compute_ratio = scale;
    }
    for (const Cause cause : {Cause::busy, Cause::fill_drain, Cause::dependency})
      ledger.spent[cause] = rounded(real(ledger.spent[cause]) * scale);
    total = std::max(total, own_cycles(ledger.spent));
  }
  // What neither keeps busy waits for round trips, which grow with neither.
  const double busy_share = std::min(1.0, 2 * std::max(compute_share, memory_share));
  const double scale =
      1 + busy_share * ((compute_share > memory_share
                             ? compute_ratio
                             : ratio(wanted_.memory_traffic(), own_->whole.memory_traffic())) -
                        1);
  total = std::max({total, rounded(weighted_cycles * scale),
                    rounded(std::ceil(wanted_.memory_traffic() / bytes_per_cycle))});
  if (const Component* link = machine_->find(Role::link))
    total = std::max(total, rounded(std::ceil(wanted_.sent_bytes / link->can.bytes_per_second *
                                              machine_->clock.hertz())));
  for (UnitLedger& ledger : ledgers) fit(ledger.spent, total);
}

void Extrapolation::scale_counters(Tally& tally) const {
  const double in_time = real(tally.cycles.total()) / real(tally.simulated_cycles);
  tally.transfer_cycles = rounded(real(tally.transfer_cycles) * in_time);
  for (std::size_t index = 0; index < tally.counters.size(); ++index) {
    const Component& component = machine_->components[index];
    for (std::size_t i = 0; i < tally.counters[index].size(); ++i) {
      Count& value = tally.counters[index][i];
      const Growth growth = component.type->counters[i].growth;
      if (growth == Growth::work) {
        const auto& counted =
            full_->unit_counters.at(component.role() == Role::matrix_unit ? 0 : 1);
        value = counted.empty() ? 0 : rounded(counted[i]);
      } else if (growth == Growth::time) {
        value = rounded(real(value) * in_time);
      } else if (growth != Growth::cause) {
        value = rounded(real(value) * ratio(full_->whole.amount(growth, component.role()),
                                            own_->kept.amount(growth, component.role())));
      }
    }
  }
}

}  // namespace xsim
