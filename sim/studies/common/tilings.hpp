#pragma once

#include "sim/frontend/tiling_file.hpp"
#include "sim/runtime/simulator.hpp"
#include "sim/studies/common/monitor.hpp"

namespace xsim {

/// What `tune` saved; none for an empty path.
[[nodiscard]] inline std::optional<SavedTilings> saved_tilings(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional(read_tilings(path));
}

/// Gives `workload` the tilings that a run would take, for a study that maps it without running it.
inline void tile_as_a_run(const Machine& machine, Workload& workload, const std::string& tilings,
                          Count jobs, Monitor& monitor) {
  const std::optional<SavedTilings> saved = saved_tilings(tilings);
  monitor.warn_of_each(Simulator(machine).prepare(
      workload, {.tilings = saved ? &*saved : nullptr, .workers = {jobs}}));
}

}  // namespace xsim
