#pragma once

#include <map>

#include "sim/sampling/group_counters.hpp"
#include "sim/sampling/sample_planner.hpp"

namespace xsim {

/// Times `streams` blocks for `fast`. Like copies of all their launches run on the real machine,
/// once apart and once together. That gives each launch's slowdown, for the time that it takes
/// alone.
class GroupSampler {
 public:
  explicit GroupSampler(const Machine& machine) : machine_(&machine) {}

  bool has_shorter_copies(const StreamGroup& group) { return !known(group).samples.empty(); }
  /// Whether running the group whole costs no more than sampling it. Never behind caches.
  bool is_short(const StreamGroup& group);
  /// What a short group takes: by `run`, or as a like group did.
  TimedGroup run_short(const StreamGroup& group, const std::function<TimedGroup()>& run);
  /// `alone` has what each of its launches takes by itself.
  TimedGroup run_long(const StreamGroup& group, std::vector<TimedLaunch> alone);

 private:
  /// Of groups that differ only in their addresses.
  struct Known {
    /// By member; empty if the group is not worth sampling.
    std::vector<LaunchSample> samples;
    std::vector<TimedGroup> whole_runs;
    std::size_t reuses = 0;
    GroupRun together;
    std::vector<double> slowdowns;
  };
  using Identity = std::vector<std::pair<const Kernel*, std::vector<Count>>>;

  Known& known(const StreamGroup& group);
  [[nodiscard]] std::vector<LaunchSample> plan_samples(const StreamGroup& group) const;
  void measure(StreamGroup copy, Known& known) const;

  const Machine* machine_;
  std::map<Identity, Known> known_;
};

}  // namespace xsim
