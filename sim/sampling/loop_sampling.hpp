#pragma once

#include "sim/sampling/profile.hpp"

namespace xsim {

/// Keeps about `share` of a launch that is too long even to warm the caches with. `places` hold its
/// blocks at once, each with `window` commands under way. With `is_rough`, outer loops and
/// waves keep no first iteration of their own.
LaunchSample sample_loops(const Launch& launch, const Profile& profile, double share, Count places,
                          Count window, bool is_rough);
/// About what a launch amounts to with `thinning`, without the weights.
Volume kept_volume(const Launch& launch, const Profile& profile, const LaunchSample& sampling);

}  // namespace xsim
