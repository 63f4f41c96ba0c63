#pragma once

#include <set>

#include "sim/chip/tally.hpp"
#include "sim/runtime/run_options.hpp"
#include "sim/sampling/launch_memo.hpp"

namespace xsim {

struct TraceRun {
  /// For each op of the trace: what its launches took, and how often it ran.
  std::vector<Tally> tallies;
  std::vector<Count> counts;
  /// The part of each op's cycles that the host took to prepare a model's steps.
  std::vector<Cycles> host_steps;
  /// Dirty bytes by component, at the end; empty if unknown.
  std::vector<Count> dirty_bytes;
  /// The line of a launch with a tensor in the range of a store that the machine lacks.
  std::optional<std::int64_t> stray_line;
  /// The stores that the launches' tensors lie in.
  std::set<std::size_t> stores;
  std::optional<double> mean_read_latency_s;
};

/// Runs a trace's main program: every launch when `exact`, and a weighted sample when `fast`.
/// `at_least_s` is only passed on to the progress reports.
TraceRun run_trace(const Machine& machine, const Trace& trace, const RunOptions& options,
                   LaunchMemo& memo, double at_least_s);

}  // namespace xsim
