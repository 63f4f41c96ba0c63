#pragma once

#include "sim/ir/tile/address_trace.hpp"
#include "sim/ir/tile/trace.hpp"
#include "sim/runtime/power_limit.hpp"
#include "sim/runtime/run_options.hpp"
#include "sim/runtime/tile_search.hpp"
#include "sim/sampling/launch_memo.hpp"

namespace xsim {

struct TraceRun;

/// A machine, with the tilings that were found for it and the launches that `fast` has sampled on
/// it. These spare later calls work, and change no result. Every call throws InputError.
class Simulator {
 public:
  explicit Simulator(Machine machine) : machine_(std::move(machine)) {}

  [[nodiscard]] const Machine& machine() const { return machine_; }

  RunResult run(Workload workload, const RunOptions& options = {});
  RunResult replay(const Trace& trace, const RunOptions& options);
  /// Always exact.
  RunResult replay(AddressTrace& trace, const RunOptions& options) const;

  /// The passes that need the machine, after which `map_workload` gives the trace of a run: places
  /// the tensors, adds what the harness runs with each op, and tiles every task. Returns the
  /// warnings.
  std::vector<std::string> prepare(Workload& workload, const RunOptions& options = {});

  /// How many tilings and launches have been reused so far.
  [[nodiscard]] Count reused_tilings() const { return plans_.reused(); }
  [[nodiscard]] Count reused_launches() const { return launches_.reused(); }

 private:
  /// Fills in the figures of `result.ops`.
  TraceRun run_ops(const Workload& workload, const RunOptions& options, RunResult& result);
  /// Runs each phase that draws too much again, at a lower clock.
  void throttle_phases(const Workload& tiled, const RunOptions& options, std::span<Tally> tallies,
                       RunResult& result);

  Machine machine_;
  PlanMemo plans_;
  LaunchMemo launches_;
  Governor governor_;
};

/// One run on a simulator of its own.
inline RunResult simulate(const Machine& machine, const Workload& workload,
                          const RunOptions& options = {}) {
  return Simulator(machine).run(workload, options);
}

}  // namespace xsim
