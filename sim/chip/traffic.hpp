#pragma once

#include "sim/chip/tally.hpp"

namespace xsim {

/// What a scratchpad, a level of the memory system or a link moved.
struct Traffic {
  Count bytes = 0;
  /// The time that those bytes take at the peak bandwidth.
  double min_time_s = 0;
};

Traffic traffic_of(const Machine& machine, const Component& level, const Tally& tally);

/// Adds waits to a launch whose time, taken from a sample, is too short for its traffic.
void hold_to_peaks(const Machine& machine, Tally& launch);

}  // namespace xsim
