#pragma once

#include "components/sequencer/dispatcher.hpp"
#include "sim/engine/chip.hpp"
#include "sim/engine/tally.hpp"

namespace xsim {

/// Runs launches one after another on one chip, which keeps its state between them.
class KernelRunner {
 public:
  KernelRunner(const Machine& machine, std::ostream* dram_log);

  /// With `sample`, transfers that repeat may take their measured time instead of being sent.
  Tally run(const Launch& launch, bool sample);
  /// Reports the cycles so far of the launch that is running.
  void on_heartbeat(std::function<void(Cycles)> heartbeat);
  void flush_log() { chip_.flush_log(); }
  /// Of the DMA engines' reads; nothing if there were none.
  [[nodiscard]] std::optional<double> mean_read_latency_s() const;

  /// The span over which the memory's behaviour repeats: its refresh period, or a stand-in.
  [[nodiscard]] Cycles memory_period() const { return memory_period_; }

 private:
  [[nodiscard]] std::vector<Sequencer*> cores_for(const Launch& launch) const;
  CyclesByCause close_ledgers(Cycles end, bool prefer_arrays);

  const Machine* machine_;
  Chip chip_;
  Dispatcher dispatcher_;
  std::vector<std::unique_ptr<Sequencer>> cores_;
  Cycles memory_period_;
  Cycles now_ = 0;
  std::vector<std::vector<Count>> counters_;
};

}  // namespace xsim
