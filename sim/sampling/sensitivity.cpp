#include "sim/sampling/sensitivity.hpp"

#include <algorithm>

#include "sim/chip/launch_check.hpp"

namespace xsim {

Count places_for(const Machine& machine, const Launch& launch) {
  return std::ssize(cores_able_to_run(machine, launch)) * launch.kernel->resident;
}

double share_at_stake(const Machine& machine, const Launch& launch) {
  const Count resident = launch.kernel->resident;
  const Count places = places_for(machine, launch);
  const Count waves = launch.blocks() / places;
  const Count last = launch.blocks() % places;
  const Count spread = ceil_div(last * resident, places);
  const Count crowded = std::min(resident, last);
  return waves > 0 ? share(real(crowded - spread), real(waves * resident + spread)) : 0;
}

bool has_sensitive_time(const Machine& machine, const Launch& launch) {
  constexpr double min_share = 0.05;
  return share_at_stake(machine, launch) > min_share;
}

bool has_sensitive_traffic(const Machine& machine, const Profile& profile) {
  // Sets fill unevenly, so evictions begin below the capacity.
  constexpr double min_share_of_caches = 0.75;
  constexpr double min_reads_per_byte = 1.5;
  return profile.footprint > min_share_of_caches * real(machine.cache_capacity()) &&
         profile.whole.read_bytes > min_reads_per_byte * profile.footprint;
}

}  // namespace xsim
