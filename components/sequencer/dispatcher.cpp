#include "components/sequencer/dispatcher.hpp"

#include <algorithm>

namespace xsim {

void Dispatcher::launch(const Launch& launch, std::vector<Sequencer*> cores, Pacer* pacer,
                        Cycles cycle) {
  launch_ = &launch;
  cores_ = std::move(cores);
  pacer_ = pacer;
  blocks_ = launch.blocks();
  started_blocks_ = 0;
  ended_blocks_ = 0;
  active_cores_ = 0;
  wake_at(cycle);
}

void Dispatcher::step(Cycles cycle) {
  if (is_done()) {
    sc_core::sc_pause();
    return;
  }
  while (started_blocks_ < blocks_ && start_cluster(cycle)) {
  }
  const Count active = std::ranges::count_if(
      cores_, [](const Sequencer* core) { return core->resident_blocks() > 0; });
  if (std::exchange(active_cores_, active) != active && pacer_ != nullptr) {
    pacer_->cores_changed(active, cycle);
  }
}

/// The cores with the fewest blocks take the next cluster; among those, the first.
bool Dispatcher::start_cluster(Cycles cycle) {
  const Kernel& kernel = *launch_->kernel;
  with_room_.clear();
  for (Count load = 0; load < kernel.resident; ++load) {
    for (Sequencer* core : cores_) {
      if (core->resident_blocks() == load && std::ssize(with_room_) < kernel.cluster) {
        with_room_.push_back(core);
      }
    }
  }
  if (std::ssize(with_room_) < kernel.cluster) return false;
  Cluster& cluster = clusters_.take();
  cluster.first_block = started_blocks_;
  cluster.size = kernel.cluster;
  cluster.unfinished = kernel.cluster;
  cluster.meetings_held = 0;
  for (Sequencer* core : with_room_) core->start_block(started_blocks_++, cluster, cycle);
  return true;
}

void Dispatcher::block_ended(Cluster& cluster, Cycles cycle) {
  if (--cluster.unfinished == 0) clusters_.give_back(cluster);
  ++ended_blocks_;
  wake_at(cycle);
}

void Dispatcher::command_fetched() {
  constexpr Count commands_per_beat = 256;
  if (++commands_ % commands_per_beat == 0 && heartbeat) heartbeat();
}

}  // namespace xsim
