#pragma once

#include "sim/chip/tally.hpp"
#include "sim/sampling/slice_sample.hpp"

// Scales a sample's counters to the whole launch, level by level, so that each level's input equals
// the previous level's output.
namespace xsim {

/// What passes between two levels of the memory system.
struct Flow {
  double reads = 0;
  double writes = 0;
};

/// The traffic that was not simulated in detail.
struct SkippedTraffic {
  Flow flow;
  /// What multicast delivers on top of that, and what goes to and comes from other chips.
  double copied_bytes = 0;
  double message_bytes = 0;
  /// Warming's counters for the simulated instances of the memory path; empty if unknown.
  std::vector<double> functional;
  /// A cache for which `functional` is not valid; or null.
  const Component* bypassed = nullptr;
};

/// Scales the counters of the simulated slices to all slices.
void scale_slices(const Machine& machine, const SliceSample& slices, Tally& tally);
/// Adds `skipped` to a tally of all slices, whose cycles are those of the whole launch.
void extend_levels(const Machine& machine, const SliceSample& slices, const SkippedTraffic& skipped,
                   Tally& tally);

}  // namespace xsim
