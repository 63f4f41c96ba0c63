#pragma once

#include "sim/machine/machine.hpp"
#include "sim/sampling/profile.hpp"

// Some results hang on how far a launch's blocks have drifted apart, which no skip preserves.
namespace xsim {

/// How many of a launch's blocks can run at once.
[[nodiscard]] Count places_for(const Machine& machine, const Launch& launch);

/// A short last wave may spread over the cores, or crowd those that are free first. Returns the
/// share of the time that hangs on it.
[[nodiscard]] double share_at_stake(const Machine& machine, const Launch& launch);
[[nodiscard]] bool has_sensitive_time(const Machine& machine, const Launch& launch);

/// Blocks that read the same tiles hit only while they stay close, unless the caches hold them all.
[[nodiscard]] bool has_sensitive_traffic(const Machine& machine, const Profile& profile);

}  // namespace xsim
