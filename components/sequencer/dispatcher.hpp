#pragma once

#include <functional>

#include "components/sequencer/sequencer.hpp"

namespace xsim {

/// Hands a kernel's blocks to the cores as they free up, and pauses SystemC when all have ended.
class Dispatcher final : public Module {
 public:
  Dispatcher(sc_core::sc_module_name name, const Placement& placement, bool can_multicast)
      : Module(name, placement, 0), can_multicast_(can_multicast) {}

  /// Called now and then while a kernel runs.
  std::function<void()> heartbeat;

  /// Starts a launch on `cores` at `cycle`. `launch` and `pacer` must outlive its run.
  void launch(const Launch& launch, std::vector<Sequencer*> cores, Pacer* pacer, Cycles cycle);
  [[nodiscard]] bool is_done() const { return ended_blocks_ == blocks_; }

  void block_ended(Cluster& cluster, Cycles cycle);
  void command_fetched();
  bool may_skip(const Command& transfer, Cycles cycle) {
    return pacer_ != nullptr && pacer_->may_skip(transfer, cycle);
  }
  Multicast new_multicast(Count sharers) { return {++multicasts_, can_multicast_ ? sharers : 1}; }

 private:
  void step(Cycles cycle) override;
  bool start_cluster(Cycles cycle);

  bool can_multicast_;
  const Launch* launch_ = nullptr;
  std::vector<Sequencer*> cores_;
  std::vector<Sequencer*> with_room_;
  Pacer* pacer_ = nullptr;
  Pool<Cluster> clusters_;
  Count blocks_ = 0;
  Count started_blocks_ = 0;
  Count ended_blocks_ = 0;
  Count active_cores_ = 0;
  Count multicasts_ = 0;
  Count commands_ = 0;
};

}  // namespace xsim
