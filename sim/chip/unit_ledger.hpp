#pragma once

#include "components/common/compute_unit.hpp"

namespace xsim {

/// One compute unit's cycles in one launch.
struct UnitLedger {
  ComputeUnit* unit = nullptr;
  bool is_array = false;
  CyclesByCause spent;
  /// Its core, and its number among that core's units of its kind.
  std::size_t core = 0;
  std::size_t piece = 0;
};

/// The cycles in which a unit waits for no other component.
inline Cycles own_cycles(const CyclesByCause& spent) {
  return spent.compute() + spent[Cause::dependency] + spent[Cause::launch];
}

/// Scales a unit's waits so that its cycles add up to `total`, which is at least `own_cycles`.
void fit_waits(CyclesByCause& spent, Cycles total);

}  // namespace xsim
