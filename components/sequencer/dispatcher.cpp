#include "components/sequencer/dispatcher.hpp"

#include <algorithm>

namespace xsim {

void Dispatcher::launch(Grid& grid) {
  while (std::ranges::count(grids_, grid.account, &Grid::account) > 0) ++grid.account;
  grid.number = launches_++;
  grid.clock = WeightedClock(std::ssize(grid.cores) * grid.launch->kernel->resident);
  grids_.push_back(&grid);
  for (Sequencer* core : cores_) core->open_account(grid);
  wake_at(grid.ready_at);
}

void Dispatcher::release(Grid& grid) {
  grid.is_held = false;
  grid.ready_at = std::max(grid.ready_at, now());
  if (grid.has_started) begin(grid, now());
  wake_at(now());
}

void Dispatcher::begin(Grid& grid, Cycles cycle) {
  grid.began_at = cycle;
  for (Sequencer* core : cores_) core->begin(grid);
}

void Dispatcher::step(Cycles cycle) {
  for (Grid* grid : grids_) {
    if (cycle < grid->ready_at) {
      wake_at(grid->ready_at);
      continue;
    }
    if (grid->is_done()) pause();
    while (grid->source->has_blocks() && start_cluster(*grid, cycle)) {
      if (shared_room && !grid->source->has_blocks()) pause();
    }
  }
}

void Dispatcher::pause() {
  has_paused_ = true;
  pause_simulation();
}

bool Dispatcher::has_room(const Sequencer& core, const Grid& grid) const {
  const Count own = core.blocks_of(grid);
  if (own == grid.launch->kernel->resident) return false;
  CoreRoom taken = core.taken_room();
  taken.add(grid.block_room, 1);
  return own + 1 == taken.blocks || (shared_room && shared_room->holds(taken));
}

/// The cores with the fewest blocks take the next cluster; among those, the first.
bool Dispatcher::start_cluster(Grid& grid, Cycles cycle) {
  const Count size = grid.launch->kernel->cluster;
  Count max_load = 0;
  for (const Grid* each : grids_) max_load += each->launch->kernel->resident;
  with_room_.clear();
  for (Count load = 0; load < max_load && std::ssize(with_room_) < size; ++load) {
    for (Sequencer* core : grid.cores) {
      if (core->taken_room().blocks == load && std::ssize(with_room_) < size &&
          has_room(*core, grid))
        with_room_.push_back(core);
    }
  }
  if (std::ssize(with_room_) < size) return false;
  if (!std::exchange(grid.has_started, true) && !grid.is_held) {
    if (cycle > grid.ready_at) grid.let_in_at = last_block_end_;
    begin(grid, cycle);
  }
  Cluster& cluster = clusters_.take();
  cluster.size = cluster.unfinished = size;
  cluster.barriers_held = 0;
  for (Sequencer* core : with_room_) {
    const CommandSource::Block block = core->start_block(grid, cluster, cycle);
    if (core == with_room_.front()) cluster.first_block = block.index;
    grid.clock.block_started(block.weight, cycle);
  }
  return true;
}

void Dispatcher::block_ended(Grid& grid, Cluster& cluster, Cycles cycle) {
  if (--cluster.unfinished == 0) clusters_.give_back(cluster);
  last_block_end_ = grid.moment(cycle);
  wake_at(cycle);
}

void Dispatcher::command_fetched() {
  constexpr Count commands_per_beat = 256;
  if (++commands_ % commands_per_beat == 0 && heartbeat) heartbeat();
}

}  // namespace xsim
