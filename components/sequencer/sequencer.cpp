#include "components/sequencer/sequencer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "components/link/link.hpp"
#include "components/sequencer/dispatcher.hpp"

namespace xsim {
namespace {

bool is_fence(const Command& command) {
  return command.verb == Verb::wait || command.verb == Verb::barrier;
}
auto tile_of(const Command& load) {
  return std::tie(load.address, load.rows, load.row_bytes, load.stride, load.row_addresses);
}

/// A command that differs from the others at a barrier, or null. Each tile of a shared load must
/// have a whole number of sets of sharers.
const Command* odd_one_out(std::vector<const Command*> commands) {
  const Command& first = *commands.front();
  for (const Command* command : commands) {
    if (command->verb != first.verb || (first.shared && command->sharers != first.sharers))
      return command;
  }
  if (!first.shared) return nullptr;
  if (first.sharers < std::ssize(commands))
    std::ranges::sort(commands, {}, [](const Command* load) { return tile_of(*load); });
  for (Count i = 0; i < std::ssize(commands); ++i) {
    if (tile_of(*commands[i]) != tile_of(*commands[i - i % first.sharers])) return commands[i];
  }
  return nullptr;
}

}  // namespace

Sequencer::Sequencer(sc_core::sc_module_name name, const Placement& placement, Count number,
                     CoreUnits units, Count window, Cycles block_overhead, Dispatcher& dispatcher)
    : Module(name, placement, 0),
      number_(number),
      units_(std::move(units)),
      window_(window),
      block_overhead_(block_overhead),
      dispatcher_(&dispatcher) {
  dispatcher.add_core(*this);
  for (const std::size_t kind : units_.array_of) {
    if (std::ranges::count(array_kinds_, kind) == 0) array_kinds_.push_back(kind);
  }
  ScratchpadBanks* const banks = units_.dma->banks();
  if (banks == nullptr) return;
  for (const std::vector<ComputeUnit*>& kind : units_.kinds) {
    for (ComputeUnit* unit : kind) unit->attach(*banks, units_.accumulators);
  }
}

void Sequencer::open_account(const Grid& grid) {
  accounts_.resize(std::max(accounts_.size(), grid.account + 1));
  accounts_[grid.account] = {};
}

void Sequencer::begin(const Grid& grid) {
  CoreAccount& account = accounts_[grid.account];
  account.last_end = grid.began_at;
  account.prefetch_cycles = account.transfers.until(grid.began_at);
  for (const std::vector<ComputeUnit*>& kind : units_.kinds) {
    for (ComputeUnit* unit : kind)
      unit->open_kernel(grid.began_at - grid.launch_cycles, grid.began_at, grid.account);
  }
  if (account.places != 0) wake_at(grid.began_at);
}

CommandSource::Block Sequencer::start_block(Grid& grid, Cluster& cluster, Cycles cycle) {
  if (taken_.blocks == std::ssize(blocks_)) blocks_.emplace_back();
  Block& block = *std::ranges::find(blocks_, nullptr, &Block::cluster);
  block.grid = &grid;
  const int place = std::countr_one(account_of(block).places);
  account_of(block).places |= bit(place);
  block.place = number_ * grid.launch->kernel->resident + place;
  const CommandSource::Block started = grid.source->start(block.place, cycle);
  block.weight = block.blocks = started.weight;
  block.index = started.index;
  block.cluster = &cluster;
  block.window.resize(window_);
  block.dependencies.resize(window_);
  block.is_exhausted = false;
  block.barriers = block.sends_fetched = block.receives_fetched = block.sends = block.receives = 0;
  block.starts_at = cycle + (grid.has_prologue ? block_overhead_ : 0);
  taken_.add(grid.block_room, 1);
  wake_at(cycle);
  return started;
}

void Sequencer::step(Cycles cycle) {
  for (Block& block : blocks_) {
    if (block.cluster == nullptr) continue;
    if (cycle < block.starts_at) {
      wake_at(block.starts_at);
      continue;
    }
    fetch(block);
    if (block.grid->launch->thinning != nullptr) update_weight(block, cycle);
    if (block.live == 0 && !block.grid->is_held) end_block(block, cycle);
  }
  while (issue_oldest_ready(cycle)) {
  }
}

void Sequencer::end_block(Block& block, Cycles cycle) {
  Grid& grid = *block.grid;
  taken_.add(grid.block_room, -1);
  grid.clock.block_ended(block.weight, block.blocks, cycle);
  CoreAccount& account = account_of(block);
  account.places &= ~bit(static_cast<Count>(block.place) - number_ * grid.launch->kernel->resident);
  account.left_out_until_end = grid.clock.left_out();
  dispatcher_->block_ended(grid, *std::exchange(block.cluster, nullptr), cycle);
}

void Sequencer::update_weight(Block& block, Cycles cycle) {
  const Entry* oldest = nullptr;
  for_each_bit(block.live, [&](int place) {
    if (oldest == nullptr || block.window[place].age < oldest->age) oldest = &block.window[place];
  });
  if (oldest == nullptr || oldest->command.weight == block.weight) return;
  block.grid->clock.weight_changed(oldest->command.weight - block.weight, block.blocks, cycle);
  block.weight = oldest->command.weight;
}

void Sequencer::fetch(Block& block) {
  while (!block.is_exhausted && !block.is_fenced && std::countr_one(block.live) < window_) {
    const int place = std::countr_one(block.live);
    Entry& entry = block.window[place];
    block.is_exhausted = !block.grid->source->next(block.place, entry.command);
    if (block.is_exhausted) return;
    entry.age = fetched_++;
    if (entry.command.is_barrier()) entry.barrier = block.barriers++;
    if (entry.command.is_message())
      entry.barrier =
          (entry.command.verb == Verb::send ? block.sends_fetched : block.receives_fetched)++;
    block.is_fenced = is_fence(entry.command);
    find_dependencies(block, place);
    block.live |= bit(place);
    block.unissued |= bit(place);
    dispatcher_->command_fetched();
  }
}

void Sequencer::find_dependencies(Block& block, int place) {
  const Command& command = block.window[place].command;
  const bool is_matmul = command.verb == Verb::matmul;
  Dependencies found{is_fence(command) ? block.live : 0, 0};
  for (std::size_t i = 0; i < command.use_count; ++i) {
    const TileUse& use = command.uses[i];
    if (use.slot >= std::ssize(block.slots)) block.slots.resize(use.slot + 1);
    SlotUsers& users = block.slots[use.slot];
    const Mask earlier = block.live & (users.writers | (use.writes ? users.readers : 0));
    // Sums pass from one matmul to the next in the array's own order, without a drain.
    const Mask sums = is_matmul && i >= 2 ? earlier & block.matmuls : 0;
    found.after_start |= sums & block.unissued;
    found.after_end |= earlier & ~sums;
    (use.writes ? users.writers : users.readers) |= bit(place);
  }
  block.dependencies[place] = found;
  if ((found.after_end | found.after_start) != 0) block.blocked |= bit(place);
  if (is_matmul) block.matmuls |= bit(place);
}

void Sequencer::release(Block& block, Mask Dependencies::*kind, Mask entry) {
  Mask blocked = 0;
  for_each_bit(block.blocked, [&](int place) {
    Dependencies& waits = block.dependencies[place];
    waits.*kind &= ~entry;
    blocked |= static_cast<Mask>((waits.after_end | waits.after_start) != 0) << place;
  });
  block.blocked = blocked;
}

bool Sequencer::can_issue(const Block& block, const Entry& entry, Cycles cycle) {
  if (block.grid->is_held && (entry.command.verb != Verb::load || !entry.command.moves_weights))
    return false;
  if (entry.command.is_barrier()) return entry.barrier == block.cluster->barriers_held;
  if (entry.command.verb == Verb::load) return entry.age < block.waiting_age;
  if (entry.command.verb == Verb::send) return entry.barrier == block.sends;
  if (entry.command.verb == Verb::receive)
    return entry.barrier == block.receives && block.receives < block.sends;
  if (entry.command.verb != Verb::matmul && entry.command.verb != Verb::vector) return true;
  Cycles free_at = cycle;
  for (const ComputeUnit* unit : units_.serving(entry.command))
    free_at = std::max(free_at, unit->free_at());
  if (free_at > cycle) wake_at(free_at);
  return free_at == cycle;
}

bool Sequencer::issue_oldest_ready(Cycles cycle) {
  Ticket oldest;
  Count oldest_age = INT64_MAX;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const Block& block = blocks_[index];
    for_each_bit(block.unissued & ~block.blocked, [&](std::size_t place) {
      const Entry& entry = block.window[place];
      if (entry.age > oldest_age || !can_issue(block, entry, cycle)) return;
      oldest = {this, index, place};
      oldest_age = entry.age;
    });
  }
  if (oldest.issuer == nullptr) return false;
  issue(oldest, cycle);
  return true;
}

void Sequencer::issue(const Ticket& ticket, Cycles cycle) {
  Block& block = blocks_[ticket.block];
  Entry& entry = block.window[ticket.entry];
  const Command& command = entry.command;
  const Mask self = bit(static_cast<Count>(ticket.entry));
  block.unissued &= ~self;
  entry.pieces_left = 1;
  entry.issued_at = cycle;
  if (command.is_barrier()) {
    block.waiting_age = entry.age;
    block.cluster->waiting.push_back(ticket);
    if (std::ssize(block.cluster->waiting) == block.cluster->size)
      hold_barrier(*block.cluster, cycle);
  } else if (command.is_transfer()) {
    account_of(block).transfers.start(cycle);
    units_.dma->enqueue(command, ticket, {}, cycle, block.grid->is_held);
  } else if (command.is_message()) {
    exchange(block, command, ticket, cycle);
  } else if (command.verb == Verb::wait) {
    ticket.hand_back(cycle);
  } else {
    const std::vector<ComputeUnit*>& units = units_.serving(command);
    entry.pieces_left = 0;
    for (Count i = 0; i < std::ssize(units); ++i) {
      if (!units[i]->start(command, i, std::ssize(units), ticket, cycle,
                           account_of(block).last_cause, block.grid->account))
        continue;
      ++entry.pieces_left;
      if (dispatcher_->observer != nullptr)
        dispatcher_->observer->ran(*this, *units[i], command, cycle, units[i]->free_at());
    }
    if (command.verb == Verb::matmul) release(block, &Dependencies::after_start, self);
    if (const double share = units.front()->issue_share(); share > 0) {
      const Cycles lost = std::llround(share * real(units.front()->free_at() - cycle));
      for (const std::size_t kind : array_kinds_) {
        for (ComputeUnit* array : units_.kinds[kind]) array->lose(lost, cycle);
      }
    }
  }
}

/// A block's nth receive takes what the same block of another chip sent nth.
void Sequencer::exchange(Block& block, const Command& command, const Ticket& ticket, Cycles cycle) {
  account_of(block).messages.start(cycle);
  const Cycles past_banks = units_.dma->pass_message(command.bytes(), cycle);
  const bool is_send = command.verb == Verb::send;
  const MessageTag tag{block.grid->number, block.index, (is_send ? block.sends : block.receives)++};
  if (!is_send) return units_.link->receive(tag, ticket, past_banks);
  const auto& [chips, nodes, work, flags, delay] = command.sending;
  const Destination to{chips, nodes, command.peer, static_cast<SwitchWork>(work)};
  try {
    units_.link->send({tag, to, number_, command.bytes() + flags, delay}, command.bytes(), ticket,
                      cycle, past_banks);
  } catch (const ValueError& error) {
    throw InputError({*block.grid->launch->source, command.line}, error.what());
  }
}

void Sequencer::hold_barrier(Cluster& cluster, Cycles cycle) {
  const Command& first = entry_of(cluster.waiting.front()).command;
  std::vector<const Command*> commands;
  commands.reserve(cluster.waiting.size());
  for (const Ticket& ticket : cluster.waiting) commands.push_back(&entry_of(ticket).command);
  if (const Command* odd = odd_one_out(std::move(commands))) {
    throw InputError({*block_of(cluster.waiting.front()).grid->launch->source, odd->line},
                     fmt::format("the blocks of a cluster must make the same shared loads and "
                                 "barriers in the same order, and another's differs (line {})",
                                 first.line));
  }
  const Multicast multicast = dispatcher_->new_multicast(first.sharers);
  for (const Ticket& ticket : cluster.waiting) {
    const Command& command = entry_of(ticket).command;
    block_of(ticket).waiting_age = INT64_MAX;
    auto& member = *static_cast<Sequencer*>(ticket.issuer);
    if (command.verb == Verb::barrier) {
      ticket.hand_back(cycle);
    } else {
      member.account_of(block_of(ticket)).transfers.start(cycle);
      // Never as a prefetch: sharers that sent their requests in different orders could block.
      member.units_.dma->enqueue(command, ticket, multicast, cycle);
      member.wake_at(cycle);
    }
  }
  cluster.waiting.clear();
  ++cluster.barriers_held;
}

void Sequencer::finished(std::size_t block_index, std::size_t place, Cycles cycle) {
  Block& block = blocks_[block_index];
  Entry& entry = block.window[place];
  if (--entry.pieces_left > 0) return;
  const Mask self = bit(static_cast<Count>(place));
  block.live &= ~self;
  block.grid->source->finished(block.place, entry.command, cycle);
  block.matmuls &= ~self;
  for (const TileUse& use : entry.command.tiles())
    (use.writes ? block.slots[use.slot].writers : block.slots[use.slot].readers) &= ~self;
  release(block, &Dependencies::after_end, self);
  if (is_fence(entry.command)) block.is_fenced = false;
  CoreAccount& account = account_of(block);
  if (entry.command.is_message()) account.messages.end(cycle);
  if (entry.command.is_transfer()) account.transfers.end(cycle);
  if (dispatcher_->observer != nullptr &&
      (entry.command.is_transfer() || entry.command.is_message())) {
    const Module& unit =
        entry.command.is_transfer() ? static_cast<const Module&>(*units_.dma) : *units_.link;
    dispatcher_->observer->ran(*this, unit, entry.command, entry.issued_at, cycle);
  }
  if (entry.command.verb != Verb::wait) {
    account.last_cause = entry.command.is_transfer() ? Cause::memory : Cause::other_unit;
  }
  account.last_end = cycle;
  wake_at(cycle);
}

std::string Sequencer::absentees(const Cluster& cluster) {
  std::vector<Count> missing;
  for (Count index = cluster.first_block; index < cluster.first_block + cluster.size; ++index) {
    const auto is_this = [&](const Ticket& ticket) { return block_of(ticket).index == index; };
    if (std::ranges::none_of(cluster.waiting, is_this)) missing.push_back(index);
  }
  return fmt::format("block{} {}", missing.size() > 1 ? "s" : "", fmt::join(missing, ", "));
}

void Sequencer::explain_waits(std::vector<std::string>& lines) const {
  for (const Block& block : blocks_) {
    for_each_bit(block.unissued, [&](int place) {
      const Entry& entry = block.window[place];
      if (entry.command.verb != Verb::receive || entry.barrier != block.receives ||
          block.dependencies[place].after_end != 0)
        return;
      lines.push_back(fmt::format(
          "{} (block {}) waits at the receive on line {} for a send, which must come first",
          label(), block.index, entry.command.line));
    });
    for_each_bit(block.live & ~block.unissued, [&](int place) {
      const Entry& entry = block.window[place];
      std::string whom = units_.dma->label();
      if (entry.command.is_barrier() && entry.barrier == block.cluster->barriers_held) {
        whom = absentees(*block.cluster);
      }
      lines.push_back(fmt::format("{} (block {}) waits at the {} on line {} for {}", label(),
                                  block.index, syntax(entry.command.verb).name, entry.command.line,
                                  whom));
    });
  }
}

}  // namespace xsim
