#include "components/sequencer/dispatcher.hpp"

#include <algorithm>

namespace xsim {

void Dispatcher::launch(const Launch& launch, const CommandSource& source,
                        std::vector<Sequencer*> cores, Cycles cycle) {
  launch_ = &launch;
  cores_ = std::move(cores);
  source_ = &source;
  extra_iterations_ = extra_blocks_ = 0;
  places_ = std::ssize(cores_) * launch.kernel->resident;
  cycles_left_out_ = 0;
  wake_at(cycle);
}

void Dispatcher::step(Cycles cycle) {
  if (is_done()) sc_core::sc_pause();
  while (source_->has_blocks() && start_cluster(cycle)) {
  }
}

void Dispatcher::weight_changed(double by, double blocks, Cycles cycle) {
  cycles_left_out_ += (share(extra_iterations_, real(running_)) + extra_blocks_ / real(places_)) *
                      real(cycle - std::exchange(weighed_until_, cycle));
  extra_iterations_ += by / blocks;
  extra_blocks_ += by - by / blocks;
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
  cluster.size = kernel.cluster;
  cluster.unfinished = kernel.cluster;
  cluster.barriers_held = 0;
  for (Sequencer* core : with_room_) {
    weight_changed(0, 1, cycle);
    const CommandSource::Block block = core->start_block(cluster, cycle);
    if (core == with_room_.front()) cluster.first_block = block.index;
    extra_blocks_ += block.weight - 1;
    ++running_;
  }
  return true;
}

void Dispatcher::block_ended(Cluster& cluster, double weight, double blocks, Cycles cycle) {
  weight_changed(blocks - weight, blocks, cycle);
  extra_blocks_ -= blocks - 1;
  if (--cluster.unfinished == 0) clusters_.give_back(cluster);
  --running_;
  wake_at(cycle);
}

void Dispatcher::command_fetched() {
  constexpr Count commands_per_beat = 256;
  if (++commands_ % commands_per_beat == 0 && heartbeat) heartbeat();
}

}  // namespace xsim
