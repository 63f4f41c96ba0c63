#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/units.hpp"
#include "sim/jobs/slurm_host.hpp"

// Slurm's commands, and what their answers mean.
namespace xsim {

struct SlurmSettings {
  /// The maximum number of tasks in one job array; 0 if the cluster has no arrays.
  std::size_t max_array_tasks = 0;
  /// How long a backup controller waits before it takes over.
  double failover_s = 0;
};

/// Throws InputError.
SlurmSettings slurm_settings(SlurmHost& host);
/// Whether this user has a job that waits or runs.
bool has_slurm_jobs(SlurmHost& host);
/// The ids of this user's jobs that run `script`; absent if the controller does not answer.
std::optional<std::vector<std::string>> slurm_jobs_of(SlurmHost& host, const std::string& script);

/// What sbatch said.
struct SlurmSubmission {
  /// Empty if the job was refused.
  std::string id;
  std::string cluster;
  std::string refusal;
  bool may_pass_smaller = false;
  bool may_pass_later = false;
  /// The answer was lost, so the controller may have the job.
  bool may_have_passed = false;
};

/// `words` follow `sbatch`.
SlurmSubmission submit_slurm_job(SlurmHost& host, const std::vector<std::string>& words);

struct SlurmJobState {
  /// A job's state is the last one listed here that any of its tasks is in. `held`: by a user or an
  /// administrator. `barred`: it exceeds a per-job limit. `unknown`: the controller does not
  /// answer.
  enum class Kind { ended, held, barred, pending, running, unknown };

  Kind kind = Kind::ended;
  std::string reason;
  /// The tasks that Slurm will never start by itself, and why. They count as ended.
  std::map<Count, std::string> stuck;
};

/// A submitted job, which is cancelled if it outlives this object.
class SlurmJob {
 public:
  SlurmJob(SlurmHost& host, const SlurmSubmission& accepted)
      : host_(&host), id_(accepted.id), cluster_(accepted.cluster) {}
  SlurmJob(const SlurmJob&) = delete;
  SlurmJob& operator=(const SlurmJob&) = delete;
  ~SlurmJob();

  SlurmJobState state();
  [[nodiscard]] const std::string& id() const { return id_; }

 private:
  SlurmHost::Reply run_on_its_cluster(std::vector<std::string> words);

  SlurmHost* host_;
  std::string id_;
  std::string cluster_;
  bool has_ended_ = false;
};

}  // namespace xsim
