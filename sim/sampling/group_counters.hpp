#pragma once

#include "sim/chip/stream_run.hpp"

namespace xsim {

/// By member.
using TimedGroup = std::vector<TimedLaunch>;

/// Runs a group whole. Requests do not carry their launch, so each counter is shared out by what
/// the launches ask of its component.
TimedGroup run_whole(KernelRunner& runner, const StreamGroup& group);

}  // namespace xsim
