#pragma once

#include <functional>

#include "components/sequencer/observer.hpp"
#include "components/sequencer/sequencer.hpp"

namespace xsim {

/// Hands the blocks of the grids on the chip to the cores as they free up, the oldest grid's first.
/// It pauses SystemC when a grid has ended.
class Dispatcher final : public Module {
 public:
  Dispatcher(sc_core::sc_module_name name, const Placement& placement, bool can_multicast)
      : Module(name, placement, 0), can_multicast_(can_multicast) {}

  /// Called now and then while a kernel runs.
  std::function<void()> heartbeat;
  CommandObserver* observer = nullptr;
  /// Set while launches may run together: what the blocks of different grids may take of one core.
  /// SystemC then also pauses when a grid's last block has started.
  std::optional<CoreRoom> shared_room;

  void add_core(Sequencer& core) { cores_.push_back(&core); }

  /// `grid` must stay in place until it is retired.
  void launch(Grid& grid);
  /// Ends a grid's hold.
  void release(Grid& grid);
  void retire(const Grid& grid) { std::erase(grids_, &grid); }
  /// Whether it has paused SystemC since the last call.
  bool take_pause() { return std::exchange(has_paused_, false); }

  void block_ended(Grid& grid, Cluster& cluster, Cycles cycle);
  void command_fetched();
  Multicast new_multicast(Count sharers) { return {++multicasts_, can_multicast_ ? sharers : 1}; }

 private:
  void step(Cycles cycle) override;
  void pause();
  [[nodiscard]] bool has_room(const Sequencer& core, const Grid& grid) const;
  bool start_cluster(Grid& grid, Cycles cycle);
  void begin(Grid& grid, Cycles cycle);

  bool can_multicast_;
  std::vector<Sequencer*> cores_;
  std::vector<Grid*> grids_;
  std::vector<Sequencer*> with_room_;
  Pool<Cluster> clusters_;
  Grid::Moment last_block_end_;
  bool has_paused_ = false;
  Count launches_ = 0;
  Count multicasts_ = 0;
  Count commands_ = 0;
};

}  // namespace xsim
