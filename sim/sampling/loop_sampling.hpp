#pragma once

#include "sim/sampling/profile.hpp"

namespace xsim {

/// Keeps about `share` of a launch that is too long even for functional warming. `places` blocks
/// run at once, each with `window` commands in flight. With `is_rough`, outer loops and waves do
/// not keep their first iteration separately.
LaunchSample sample_loops(const Launch& launch, const Profile& profile, double share, Count places,
                          Count window, bool is_rough);
/// The approximate unweighted volume that `sampling` keeps of a launch.
Volume kept_volume(const Launch& launch, const Profile& profile, const LaunchSample& sampling);

}  // namespace xsim
