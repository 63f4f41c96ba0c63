#pragma once

#include <memory>

#include "sim/studies/common/study.hpp"
#include "sim/studies/sweep/slurm_executor.hpp"
#include "sim/studies/sweep/sweep_report.hpp"

namespace xsim::studies {

struct SweepRequest {
  /// Without a workload, `spec` names both.
  std::string machine{};
  std::string workload{};
  Overrides overrides{};
  /// On Slurm, the tasks that run at once.
  Count jobs = 0;
  /// The folder that keeps the points.
  std::string folder{};
  /// The axes and the limits; `read_sweep` gives those of a file.
  SweepSpec spec{};
  /// Set to run the points on Slurm. Each task runs this process's command line again.
  std::optional<SlurmOptions> slurm{};
  /// For the step costs of a serving workload.
  CacheOptions cache{};
  /// Called with the machine and the workload once the folder exists, before any point runs.
  std::function<void(const std::vector<std::string>& inputs)> on_start{};
};

struct SweepResponse : Response {
  /// This process ran one batch of another's sweep, and has nothing to report.
  bool is_slurm_task = false;
  std::shared_ptr<const DesignSpace> space;
  /// The points' figures stay there, since a grid may be too large for the memory.
  std::shared_ptr<const Store> store;
  SweepResult result;
  /// The JSON report in the folder.
  std::string saved;

  [[nodiscard]] SweepReport report() const { return {*space, *store, result.points}; }
};

/// What does the design space look like? On SIGINT or SIGTERM it throws Interrupted, and the same
/// request goes on from the stored points.
[[nodiscard]] SweepResponse sweep(const SweepRequest& request, const Observer& observer = {});

}  // namespace xsim::studies
