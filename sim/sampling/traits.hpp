#pragma once

#include <array>

#include "sim/machine/machine.hpp"

namespace xsim {

/// All that the sampling of a machine with caches takes from the kind of its cores.
struct SamplingTraits {
  /// The cores go through a kernel's phases together, so one window misses most statements.
  bool has_phases;
  /// The first cache holds the operands in use, so the second is the one in which tiles stay.
  bool has_operand_cache;
  /// Error margins by `Sampling`, as shares of a launch's time. They were fitted on other cases
  /// than those of `./dev bench fidelity`, which checks them.
  std::array<double, 4> margins;
};

inline const SamplingTraits& sampling_traits(const Machine& machine) {
  static constexpr SamplingTraits with_scratchpads{
      .has_phases = false, .has_operand_cache = false, .margins = {0.025, 0.02, 0.07, 0.08}};
  static constexpr SamplingTraits cpu{
      .has_phases = true, .has_operand_cache = true, .margins = {0.03, 0.04, 0.07, 0.08}};
  return machine.is_cpu() ? cpu : with_scratchpads;
}

}  // namespace xsim
