#pragma once

#include <functional>
#include <iosfwd>

#include "sim/base/result.hpp"
#include "sim/compile/tiling.hpp"
#include "sim/jobs/workers.hpp"

namespace xsim {

struct Progress {
  std::string_view activity;
  double simulated_s = 0;
  /// A lower bound on the whole, or 0 if none is known.
  double at_least_s = 0;
};

class TimelineRecorder;

struct RunOptions {
  Fidelity fidelity = Fidelity::fast;
  /// Gets every DRAM command that is simulated.
  std::ostream* dram_log = nullptr;
  std::function<void(const Progress&)> on_progress{};
  const SavedTilings* tilings = nullptr;
  /// With `fast`: take only one small sample of each launch.
  bool is_rough = false;
  /// Gets the tilings that the run takes.
  TilingBook* chosen_tilings = nullptr;
  /// It refers to the simulator's machine until it is finished, so `simulate` cannot take one.
  TimelineRecorder* timeline = nullptr;
  /// Worker processes for the tiling searches, and for independent launches.
  Workers workers{};
  /// With `fast` behind caches: a study needs dozens of such runs, so each launch gets no more
  /// slices than a lone op, and fewer run whole.
  bool is_one_of_many = false;
};

}  // namespace xsim
