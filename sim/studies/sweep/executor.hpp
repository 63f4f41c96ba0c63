#pragma once

#include "sim/jobs/disk_cache.hpp"
#include "sim/jobs/store.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/report/json.hpp"
#include "sim/studies/sweep/design_space.hpp"
#include "sim/studies/sweep/watch.hpp"

namespace xsim {

/// What the parts of a running sweep share.
struct SweepContext {
  const DesignSpace& space;
  const Store& store;
  Watch& watch;
  /// Worker processes on this computer; 0 for one on each core.
  Count jobs = 0;
  /// For the step costs of a serving workload.
  CacheOptions cache{};
};

struct PointTask {
  std::size_t point;
  std::string key;
};

/// Returns once the store has a record for each task.
using Executor = std::function<void(const std::vector<PointTask>&)>;

void run_on_workers(const SweepContext& context, const std::vector<PointTask>& tasks);

/// Runs jobs on the workers. A job whose worker dies is retried once, unless it timed out.
void run_jobs(const SweepContext& context, std::size_t jobs,
              const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, const JobAnswer&)>& take);
/// Why a job that is not done has failed.
std::string reason_of(const JobAnswer& answer);
/// A run's `total`, `llm`, `fits` and `warnings`. Throws InputError.
Json record_of(const Design& design, Fidelity fidelity);

}  // namespace xsim
