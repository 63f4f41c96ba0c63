#pragma once

#include "sim/jobs/slurm_host.hpp"
#include "sim/studies/sweep/executor.hpp"

// Each task of a job array runs the user's own command again, with XSIM_SWEEP_BATCHES naming a
// file that lists the points of every batch. It takes its batch and puts the results in the store.
namespace xsim {

struct SlurmOptions {
  /// One word each.
  std::vector<std::string> sbatch;
  Count batch_size = 0;
  /// How long after its task a record may take to show. NFS's acdirmax is 60 s by default.
  double file_wait_s = 65;
  /// The words after `xsim` that each task runs; by default, those of this process.
  std::vector<std::string> arguments{};
};

/// Throws InputError for a bad option, or if Slurm does not answer.
Executor slurm_executor(const SweepContext& context, const SlurmOptions& options,
                        SlurmHost& host = local_slurm_host());

/// The file of batches, if this process is a task of an array.
std::optional<std::filesystem::path> slurm_batch_file();
void run_slurm_batch(SweepContext context, const std::filesystem::path& batch_file);

}  // namespace xsim
