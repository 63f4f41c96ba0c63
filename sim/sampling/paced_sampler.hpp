#pragma once

#include "sim/sampling/launch_sampler.hpp"

namespace xsim {

/// Times a launch that is clearly compute-bound, or that streams one way near the memory's peak.
/// Only its opening (the first iterations) runs on the real machine, to calibrate a PacedMachine
/// that runs the launch. Returns nothing for any other launch, or one too short to gain.
std::optional<Tally> sample_at_pace(const Machine& machine, const KernelRunner& counter,
                                    const Launch& launch, const SamplePlanner& planner);

}  // namespace xsim
