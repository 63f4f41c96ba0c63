#include "components/sequencer/dispatcher.hpp"

#include <algorithm>

namespace xsim {

void Dispatcher::launch(const Launch& launch, std::vector<Sequencer*> cores, Cycles cycle) {
  launch_ = &launch;
  cores_ = std::move(cores);
  unstarted_ = Blocks(launch.blocks(), launch.blocks_run(), launch.thinning);
  extra_weight_ = 0;
  cycles_left_out_ = 0;
  wake_at(cycle);
}

void Dispatcher::step(Cycles cycle) {
  if (is_done()) sc_core::sc_pause();
  while (!unstarted_.is_over() && start_cluster(cycle)) {
  }
}

void Dispatcher::weight_changed(double by, Cycles cycle) {
  cycles_left_out_ +=
      share(extra_weight_, real(running_)) * real(cycle - std::exchange(weighed_until_, cycle));
  extra_weight_ += by;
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
  cluster.first_block = unstarted_.block();
  cluster.size = kernel.cluster;
  cluster.unfinished = kernel.cluster;
  cluster.meetings_held = 0;
  for (Sequencer* core : with_room_) {
    weight_changed(unstarted_.weight() - 1, cycle);
    ++running_;
    core->start_block(unstarted_.block(), unstarted_.weight(), cluster, cycle);
    unstarted_.advance();
  }
  return true;
}

void Dispatcher::block_ended(Cluster& cluster, double weight, Cycles cycle) {
  weight_changed(1 - weight, cycle);
  if (--cluster.unfinished == 0) clusters_.give_back(cluster);
  --running_;
  wake_at(cycle);
}

void Dispatcher::command_fetched() {
  constexpr Count commands_per_beat = 256;
  if (++commands_ % commands_per_beat == 0 && heartbeat) heartbeat();
}

}  // namespace xsim
