#pragma once

#include "components/sequencer/dispatcher.hpp"
#include "sim/chip/chip.hpp"
#include "sim/chip/launch_check.hpp"
#include "sim/chip/tally.hpp"
#include "sim/chip/unit_ledger.hpp"

namespace xsim {

/// The span over which the memory's behaviour repeats: its refresh period, or a stand-in.
Cycles memory_period_of(const Machine& machine);
Launch launch_of(const Machine& machine, const Trace& trace, const Statement& run,
                 std::vector<Count> arguments);

/// Runs launches on one chip, which keeps its state between them.
class KernelRunner {
 public:
  KernelRunner(const Machine& machine, std::ostream* dram_log, const ChipOverrides& overrides = {});
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;
  /// Destroys cores newest first, for the same reason as Chip.
  ~KernelRunner() {
    while (!cores_.empty()) cores_.pop_back();
  }

  Tally run(const Launch& launch);
  /// Runs what `source` gives of a launch. `stretch` gets the units' ledgers and the cycles that
  /// this took, and makes the ledgers those of the whole launch.
  Tally run(const Launch& launch, CommandSource& source,
            const std::function<void(std::vector<UnitLedger>&, Cycles)>& stretch);

  [[nodiscard]] std::vector<Sequencer*> cores_for(const Launch& launch) const;

  /// Reports the cycles so far of the launches that are running.
  void on_heartbeat(std::function<void(Cycles)> heartbeat);
  /// Null for none.
  void observe(CommandObserver* observer) { dispatcher_.observer = observer; }
  /// Where the next launch begins.
  [[nodiscard]] Cycles now() const { return now_; }
  /// What the weights of the last launch's commands add to the cycles that it took.
  [[nodiscard]] double cycles_left_out() const { return last_grid_.clock.left_out(); }
  [[nodiscard]] const Machine& machine() const { return *machine_; }
  [[nodiscard]] const Chip& chip() const { return chip_; }
  void flush_log() { chip_.flush_log(); }
  /// The mean latency of the DMA engines' reads; nothing if there were none.
  [[nodiscard]] std::optional<double> mean_read_latency_s() const;

  // The steps of `run`, for launches that run together.
  [[nodiscard]] Dispatcher& dispatcher() { return dispatcher_; }
  /// A grid that is launched now.
  [[nodiscard]] Grid grid_of(const Launch& launch, CommandSource& source) const;
  /// Runs until the dispatcher pauses. If nothing can go on, the error names `oldest`.
  void run_to_pause(const Launch& oldest);
  /// The next three are for a grid that has just ended.
  [[nodiscard]] Cycles prefetch_cycles(const Grid& grid) const;
  [[nodiscard]] std::vector<UnitLedger> ledgers(const Grid& grid) const;
  /// Retires the grid, and returns its tally without counters.
  Tally close(const Grid& grid, const std::vector<UnitLedger>& ledgers);
  /// What the components have counted since the last call.
  std::vector<std::vector<Count>> take_counters();

 private:
  [[nodiscard]] Cycles host_cycles(const Launch& launch) const;

  const Machine* machine_;
  Chip chip_;
  Dispatcher dispatcher_;
  std::vector<std::unique_ptr<Sequencer>> cores_;

  Grid last_grid_;
  Cycles now_ = 0;
  Cycles counted_until_ = 0;
  std::vector<std::vector<Count>> counters_;
};

}  // namespace xsim
