#pragma once

#include "components/common/compute_unit.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// One compute unit's cycles in one launch.
struct UnitLedger {
  ComputeUnit* unit = nullptr;
  /// Its index in CoreUnits::kinds.
  std::size_t kind = 0;
  CyclesByCause spent;
  /// Its core, and its number among that core's units of its kind.
  std::size_t core = 0;
  std::size_t piece = 0;
};

/// The index in CoreUnits::kinds of a component's units.
inline std::size_t kind_of_unit(const Machine& machine, const Component& unit) {
  return std::ranges::find(machine.unit_kinds, machine.index_of(unit)) - machine.unit_kinds.begin();
}

/// The cycles in which a unit waits for no other component.
inline Cycles own_cycles(const CyclesByCause& spent) {
  return spent.compute() + spent[Cause::dependency] + spent[Cause::launch];
}

/// Scales a unit's waits so that its cycles add up to `total`, which is at least `own_cycles`.
void fit_waits(CyclesByCause& spent, Cycles total);

}  // namespace xsim
