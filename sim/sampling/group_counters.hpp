#pragma once

#include "sim/chip/stream_run.hpp"

namespace xsim {

/// What the launches of a `streams` block took, and how much less they took together.
struct TimedGroup {
  std::vector<TimedLaunch> launches;
  Cycles hidden_cycles = 0;
};

/// Runs a group whole. Requests do not carry their launch, so each counter is shared out by what
/// the launches ask of its component.
TimedGroup run_whole(KernelRunner& runner, const StreamGroup& group);

}  // namespace xsim
