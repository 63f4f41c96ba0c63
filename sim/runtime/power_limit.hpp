#pragma once

#include <functional>
#include <span>

#include "sim/chip/tally.hpp"
#include "sim/runtime/run_options.hpp"
#include "sim/sampling/launch_memo.hpp"

namespace xsim {

/// Holds a machine that `throttles` to its tdp.
class Governor {
 public:
  /// Runs the same ops on the machine at another clock, and returns their tallies.
  using Rerun = std::function<std::vector<Tally>(const Machine&, const RunOptions&, LaunchMemo&)>;

  /// If `ops` draw too much, replaces their tallies by those of a run at the clock that holds the
  /// limit, and returns that clock. They stay in the machine's own cycles. `result` gets the notes
  /// and warnings.
  std::optional<double> throttle(const Machine& machine, std::span<Tally> ops, bool rests,
                                 const RunOptions& options, const Rerun& rerun, RunResult& result);

 private:
  /// By clock.
  std::map<double, LaunchMemo> launches_;
};

/// Lowers a roofline's energies to the lowest voltage, so that they bound a throttled run's too.
void bound_throttled_energy(const Machine& machine, RunResult& result);

}  // namespace xsim
