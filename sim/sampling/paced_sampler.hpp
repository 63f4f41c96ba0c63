#pragma once

#include "sim/sampling/launch_sampler.hpp"

namespace xsim {

/// Times a launch that is clearly bound by its units, or that streams one way at near the memory's
/// peak. Only its opening runs on the real machine; that sets the pace of a PacedMachine, which
/// runs the launch. Nothing for any other launch, or one too short to gain.
std::optional<Tally> sample_at_pace(const Machine& machine, const KernelRunner& counter,
                                    const Launch& launch, const SamplePlanner& planner);

}  // namespace xsim
