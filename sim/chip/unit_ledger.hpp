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

/// Those in which a unit waits for nothing.
inline Cycles own_cycles(const CyclesByCause& spent) {
  return spent.compute() + spent[Cause::dependency] + spent[Cause::launch];
}

/// Scales a unit's waits so that its cycles add up to `total`, which is no less than its own.
void fit_waits(CyclesByCause& spent, Cycles total);

}  // namespace xsim
