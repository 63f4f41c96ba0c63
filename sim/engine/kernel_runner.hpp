#pragma once

#include "components/sequencer/dispatcher.hpp"
#include "sim/engine/chip.hpp"
#include "sim/engine/extrapolation.hpp"

namespace xsim {

/// Runs launches one after another on one chip, which keeps its state between them.
class KernelRunner {
 public:
  KernelRunner(const Machine& machine, std::ostream* dram_log);

  Tally run(const Launch& launch);
  /// Runs a launch that has a thinning, whose census is `own`, and extrapolates to `full`.
  Tally run_thinned(const Launch& launch, const Census& own, const Census& full);
  [[nodiscard]] Census census(const Launch& launch) const;
  /// Throws InputError if the machine cannot run the launch.
  [[nodiscard]] std::vector<Sequencer*> cores_for(const Launch& launch) const;

  /// Reports the cycles so far of the launch that is running.
  void on_heartbeat(std::function<void(Cycles)> heartbeat);
  void flush_log() { chip_.flush_log(); }
  /// Of the DMA engines' reads; nothing if there were none.
  [[nodiscard]] std::optional<double> mean_read_latency_s() const;

  /// The span over which the memory's behaviour repeats: its refresh period, or a stand-in.
  [[nodiscard]] Cycles memory_period() const { return memory_period_; }

 private:
  /// Runs a launch to its end. Of the tally it fills in the simulated and the transfer cycles.
  Tally play(const Launch& launch);
  [[nodiscard]] std::vector<UnitLedger> ledgers() const;
  void close(const Launch& launch, const std::vector<UnitLedger>& ledgers, Tally& tally);

  const Machine* machine_;
  Chip chip_;
  Dispatcher dispatcher_;
  std::vector<std::unique_ptr<Sequencer>> cores_;
  Cycles memory_period_;
  Cycles now_ = 0;
  std::vector<std::vector<Count>> counters_;
};

}  // namespace xsim
