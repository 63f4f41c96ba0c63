#pragma once

#include <functional>

#include "components/sequencer/observer.hpp"
#include "components/sequencer/sequencer.hpp"

namespace xsim {

/// Hands a kernel's blocks to the cores as they free up, and pauses SystemC when all have ended.
class Dispatcher final : public Module {
 public:
  Dispatcher(sc_core::sc_module_name name, const Placement& placement, bool can_multicast)
      : Module(name, placement, 0), can_multicast_(can_multicast) {}

  /// Called now and then while a kernel runs.
  std::function<void()> heartbeat;
  CommandObserver* observer = nullptr;

  /// Starts a launch on `cores` at `cycle`. `launch` and `source` must outlive its run.
  void launch(const Launch& launch, const CommandSource& source, std::vector<Sequencer*> cores,
              Cycles cycle);
  [[nodiscard]] bool is_done() const { return running_ == 0 && !source_->has_blocks(); }

  /// The cycles that a sampled launch has left out so far. Each simulated cycle stands for the mean
  /// weight of the running blocks' current commands.
  [[nodiscard]] double cycles_left_out() const { return cycles_left_out_; }
  /// Notes that the command weight of a block that stands for `blocks` has changed by `by`.
  void weight_changed(double by, double blocks, Cycles cycle);

  void block_ended(Cluster& cluster, double weight, double blocks, Cycles cycle);
  void command_fetched();
  Multicast new_multicast(Count sharers) { return {++multicasts_, can_multicast_ ? sharers : 1}; }

 private:
  void step(Cycles cycle) override;
  bool start_cluster(Cycles cycle);

  bool can_multicast_;
  const Launch* launch_ = nullptr;
  std::vector<Sequencer*> cores_;
  std::vector<Sequencer*> with_room_;
  Pool<Cluster> clusters_;
  const CommandSource* source_ = nullptr;
  Count running_ = 0;
  /// Summed over the running blocks: the extra iterations, and the extra blocks' iterations, that
  /// they stand for. The latter are divided among all block places.
  double extra_iterations_ = 0;
  double extra_blocks_ = 0;
  Count places_ = 1;
  Cycles weighed_until_ = 0;
  double cycles_left_out_ = 0;
  Count multicasts_ = 0;
  Count commands_ = 0;
};

}  // namespace xsim
