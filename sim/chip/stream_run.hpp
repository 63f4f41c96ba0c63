#pragma once

#include "sim/chip/kernel_runner.hpp"
#include "sim/chip/stream_group.hpp"

namespace xsim {

/// What one launch of a group took among the others.
struct MemberRun {
  /// Its cycles are those of launching it, of its prefetch and of its work, without any wait for
  /// room on the cores. Of the counters, it has only the units' cycles by cause.
  Tally tally;
  Cycles prefetch_cycles = 0;
  /// When its work began, and how long that took by the weights of its commands.
  Cycles began_at = 0;
  double work_cycles = 0;
  /// If it waited for room: the member that made some, and the share of its work by then.
  std::optional<std::pair<std::size_t, double>> let_in_by{};
};

struct GroupRun {
  std::vector<MemberRun> members;
  Cycles cycles = 0;
  /// Of the whole group.
  std::vector<std::vector<Count>> counters;
};

/// Runs a group's launches together, each as soon as those that it waits for allow.
GroupRun run_together(KernelRunner& runner, const StreamGroup& group);

}  // namespace xsim
