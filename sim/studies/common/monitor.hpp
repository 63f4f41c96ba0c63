#pragma once

#include <chrono>

#include "sim/runtime/simulator.hpp"
#include "sim/studies/common/study.hpp"

namespace xsim {

/// Reports a study's progress and warnings to its Observer. It must outlive the workers and options
/// that it makes.
class Monitor {
 public:
  explicit Monitor(studies::Observer observer) : observer_(std::move(observer)) {}
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  /// True at most ten times a second, so that a loop need not format a status each time.
  [[nodiscard]] bool is_status_due();
  void status(const std::string& text) const;
  void step(const std::string& text) const;

  void warn(const std::string& warning);
  void warn_of_each(const std::vector<std::string>& warnings, const std::string& prefix = "");
  /// Gives the warnings about input files that a run would, for studies that report no run.
  void warn_of_inputs(const Machine& machine, const Workload& workload);
  /// For a study that stays in one process.
  void warn_of_unused_jobs(Count jobs, const std::string& reason);

  /// Workers that report the status "VERB 3 of 8 NOUN".
  [[nodiscard]] Workers workers(Count jobs, std::string verb, std::string noun) const;
  /// Options for a run that starts now and reports its simulated time as the status.
  [[nodiscard]] RunOptions run_options(Fidelity fidelity, Count jobs);

  [[nodiscard]] studies::Response response(std::string failure = "") const {
    return {warnings_, std::move(failure)};
  }

 private:
  using Time = std::chrono::steady_clock::time_point;

  void check_pace(const Progress& progress);

  studies::Observer observer_;
  std::vector<std::string> warnings_;
  Time next_status_;
  /// The start time of an exact run, until the warning about its slowness is given.
  std::optional<Time> exact_start_;
};

}  // namespace xsim
