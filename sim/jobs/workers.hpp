#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// How one job ended, and what it returned or threw.
struct JobAnswer {
  enum class Outcome : char { done, bad_input, out_of_memory, failed, died };

  Outcome outcome = Outcome::done;
  std::string text;
  /// What killed a worker that died; 0 if it exited.
  int signal = 0;
};

/// What the job returned. Throws what it threw: an InputError as such, anything else as a
/// std::runtime_error.
std::string text_of(JobAnswer answer);

/// Runs independent jobs in forked processes, since SystemC allows one simulation in each.
struct Workers {
  /// 0 for one on each core. With 1, the jobs run in this process.
  Count processes = 1;
  std::function<void(std::size_t done, std::size_t jobs)> on_progress{};

  /// What `job` returns for 0 to `jobs` - 1, in that order. A job must not rely on what another
  /// changed. If some throw, the first of them is thrown here: an InputError as such, anything
  /// else as a std::runtime_error.
  [[nodiscard]] std::vector<std::string> run(
      std::size_t jobs, const std::function<std::string(std::size_t)>& job) const;

  /// Hands each answer to `take` as it comes, and keeps none. Even one process is a forked one, and
  /// one that dies is replaced. `on_progress` is also called while no job ends; if it or `take`
  /// throws, the workers are killed.
  void stream(std::size_t jobs, const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, JobAnswer)>& take) const;
};

}  // namespace xsim
