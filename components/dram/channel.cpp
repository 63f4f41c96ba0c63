#include "components/dram/channel.hpp"

namespace xsim {

Channel::Channel(const DramConfig& config, Listener& listener, std::span<Count> counters,
                 CommandLog* log)
    : refresh_at_(config.refresh == RefreshMode::none ? never : config.refresh_interval()),
      config_(&config),
      log_(log),
      scheduler_(config),
      queues_(config),
      banks_(config.ranks * config.banks_per_rank()),
      ranks_(config.ranks),
      listener_(&listener),
      counters_(counters),
      banks_per_rank_(config.banks_per_rank()),
      log_channel_(log != nullptr ? log->add_channel() : 0) {}

Cycles Channel::accept(const Run& run, Cycles cycle) {
  advance(cycle);
  while (!queues_.has_room(run.is_write)) {
    cycle = next_event() + 1;
    step(cycle);
  }
  const RequestQueues::Outcome outcome = queues_.add(run, cycle);
  if (outcome != RequestQueues::Outcome::queued) ++counters_[dram_counter::joined_requests];
  if (outcome == RequestQueues::Outcome::answered_from_write)
    listener_->served(run.owner, cycle + 1);
  move_at_ = queues_.next_move(cycle);
  return cycle;
}

/// Within a cycle: a refresh falls due, commands issue, and last a run moves to its bank.
void Channel::step(Cycles until) {
  if (is_stale_ || move_at_ < std::min(command_at_, refresh_at_)) {
    move();
  } else if (refresh_at_ <= command_at_) {
    begin_refresh(until);
  } else {
    issue();
  }
}

[[gnu::flatten]] void Channel::move() {
  const Cycles cycle = move_at_;
  const Count bank = queues_.move_one(cycle);
  move_at_ = queues_.next_move(cycle + 1);
  if (bank < 0) return;
  scheduler_.hold_until(cycle + 1);
  const std::size_t position = queues_.of_bank(bank).size() - 1;
  const DramCommand command = queues_.of_bank(bank).back()->is_write ? write_burst : read_burst;
  const bool is_hit = note_if_hit(bank, position);
  // Most runs only join a queue whose next commands stay the same.
  if (position == 0 || (is_hit && (banks_[bank].wanted & bit(command)) == 0)) update_wants(bank);
}

bool Channel::note_if_hit(Count index, std::size_t position) {
  const QueuedRun& run = *queues_.of_bank(index)[position];
  Bank& bank = banks_[index];
  bank.hits[run.is_write ? 1 : 0] |= static_cast<Mask>(run.row == bank.open_row) << position;
  return run.row == bank.open_row;
}

void Channel::update_wants(Count index) {
  Bank& bank = banks_[index];
  const std::span<QueuedRun* const> queue = queues_.of_bank(index);
  const Mask in_turn = config_->scheduler == Scheduler::fcfs ? 1 : ~Mask{0};
  const Mask reads = bank.hits[0] & in_turn;
  Mask writes = bank.hits[1] & in_turn;
  const Mask hits = reads | writes;
  while (writes != 0 && queues_.must_wait_for_read(index, std::countr_zero(writes)))
    writes &= writes - 1;

  Mask wanted = 0;
  const auto want = [&](DramCommand command, int position) {
    wanted |= bit(command);
    if (is_column(command)) bank.next[command - read_burst] = position;
    scheduler_.describe_want(command, index, queue[position]->age, position);
  };
  if (reads != 0) want(read_burst, std::countr_zero(reads));
  if (writes != 0) want(write_burst, std::countr_zero(writes));
  // Only a bank's oldest run may open or close its row.
  if (!queue.empty() && (hits & 1) == 0) {
    if (bank.open_row < 0) {
      want(activate, 0);
    } else if (hits == 0 || bank.bursts_since_open >= config_->row_hit_limit) {
      want(precharge, 0);
    }
  }

  const Mask changed = wanted ^ std::exchange(bank.wanted, wanted);
  is_stale_ |= changed != 0;
  for_each_command([&](DramCommand command) {
    if ((changed & bit(command)) != 0) scheduler_.toggle_want(command, index);
  });
}

Count Channel::oldest_bank() const {
  Count oldest = 0;
  Count oldest_age = INT64_MAX;
  for (Count bank = 0; bank < std::ssize(banks_); ++bank) {
    const std::span<QueuedRun* const> queue = queues_.of_bank(bank);
    if (queue.empty() || queue.front()->age > oldest_age) continue;
    oldest = bank;
    oldest_age = queue.front()->age;
  }
  return oldest;
}

[[gnu::flatten]] void Channel::find_next_command() {
  is_stale_ = false;
  if (config_->scheduler == Scheduler::fcfs) scheduler_.keep_to(oldest_bank());
  command_at_ = scheduler_.soonest();
  if (to_refresh_ == 0) return;
  refresh_step_ = next_refresh_step();
  command_at_ = std::min(command_at_, refresh_step_.cycle);
}

/// Closing the banks for a refresh, and the refresh itself, win every tie.
[[gnu::flatten]] void Channel::issue() {
  const Cycles cycle = command_at_;
  const bool is_for_refresh = to_refresh_ != 0 && refresh_step_.cycle == cycle;
  is_stale_ = true;
  if (is_for_refresh && !refresh_step_.closes) return refresh(cycle);
  const auto [command, index] = is_for_refresh
                                    ? CommandScheduler::Choice{precharge, refresh_step_.bank}
                                    : scheduler_.choose(cycle);
  switch (command) {
    case activate: return open_row(index, cycle);
    case precharge: return precharge_bank(index, cycle);
    case read_burst: return serve_run(read_burst, index, cycle);
    case write_burst: return serve_run(write_burst, index, cycle);
  }
}

void Channel::precharge_bank(Count index, Cycles cycle) {
  scheduler_.issue(precharge, index, cycle);
  if (log_ != nullptr) log("PRE", index, cycle);
  close_row(index, cycle);
  update_wants(index);
}

void Channel::open_row(Count index, Cycles cycle) {
  scheduler_.issue(activate, index, cycle);
  banks_[index].open_row = queues_.of_bank(index).front()->row;
  banks_[index].bursts_since_open = 0;
  for (std::size_t i = 0; i < queues_.of_bank(index).size(); ++i) note_if_hit(index, i);
  Rank& rank = ranks_[banks_per_rank_.quotient(index)];
  count_open(rank, cycle);
  rank.open |= bit(banks_per_rank_.remainder(index));
  counters_[dram_counter::activates] += std::max(1, queues_.of_bank(index).front()->banks_in_step);
  if (log_ != nullptr) log("ACT", index, cycle, banks_[index].open_row);
  update_wants(index);
}

/// A run that has started is not arbitrated again, so all of it is served in this one step.
void Channel::serve_run(DramCommand command, Count index, Cycles cycle) {
  Bank& bank = banks_[index];
  const bool is_write = command == write_burst;
  const std::size_t position = bank.next[is_write ? 1 : 0];
  const Run& run = *queues_.of_bank(index)[position];
  const Cycles last = scheduler_.issue(command, index, cycle, run.bursts);
  const bool closes = config_->page_policy == PagePolicy::closed;

  counters_[is_write ? dram_counter::write_bursts : dram_counter::read_bursts] += run.bursts;
  const Count bytes = run.bursts * config_->burst_bytes();
  if (run.banks_in_step > 0) {
    counters_[dram_counter::bank_bytes] += bytes * run.banks_in_step;
  } else {
    counters_[is_write ? dram_counter::write_bytes : dram_counter::read_bytes] += bytes;
  }
  counters_[dram_counter::row_hits] += run.bursts - (bank.bursts_since_open == 0 ? 1 : 0);
  bank.bursts_since_open += run.bursts;
  for (Count burst = 0; log_ != nullptr && burst < run.bursts; ++burst) {
    const bool is_closing = closes && burst + 1 == run.bursts;
    log(is_write ? (is_closing ? "WRA" : "WR") : (is_closing ? "RDA" : "RD"), index,
        cycle + burst * scheduler_.burst_period(command), run.row, run.column + burst);
  }
  const Mask ahead = bit(static_cast<Count>(position)) - 1;
  for (Mask& hits : bank.hits) hits = (hits & ahead) | (hits >> 1 & ~ahead);
  if (closes) {
    scheduler_.timing().auto_precharge(index);
    close_row(index, last);
  }
  const Cycles done = last + (is_write ? config_->CWL : config_->CL).cycles + config_->burst_cycles;
  queues_.remove(index, position, [&](void* owner) { listener_->served(owner, done); });
  move_at_ = queues_.next_move(cycle);
  update_wants(index);
}

void Channel::count_open(Rank& rank, Cycles until) {
  if (until <= rank.open_counted) return;
  if (rank.open != 0) counters_[dram_counter::open_cycles] += until - rank.open_counted;
  rank.open_counted = until;
}

void Channel::settle(Cycles until) {
  advance(until);
  for (Rank& rank : ranks_) count_open(rank, until);
}

void Channel::close_row(Count bank, Cycles cycle) {
  Rank& rank = ranks_[banks_per_rank_.quotient(bank)];
  count_open(rank, cycle);
  banks_[bank].open_row = -1;
  banks_[bank].hits = {};
  rank.open &= ~bit(banks_per_rank_.remainder(bank));
  ++counters_[dram_counter::precharges];
}

void Channel::begin_refresh(Cycles until) {
  const bool per_bank = config_->refresh == RefreshMode::per_bank;
  const Cycles interval = config_->refresh_interval();
  // An idle channel's refreshes are all alike, so all but the last two rounds are only counted.
  const Count round = config_->ranks * (per_bank ? banks_per_rank_.value() : 1);
  const Count idle_rounds = (until - refresh_at_) / (round * interval) - 2;
  if (idle_rounds > 0 && queues_.empty() && log_ == nullptr &&
      std::ranges::all_of(ranks_, [](const Rank& rank) { return rank.open == 0; })) {
    refreshes_begun_ += idle_rounds * round;
    counters_[dram_counter::refreshes] += idle_rounds * round;
    refresh_at_ += idle_rounds * round * interval;
  }
  refresh_rank_ = refreshes_begun_ % config_->ranks;
  to_refresh_ = per_bank ? bit(banks_per_rank_.remainder(refreshes_begun_ / config_->ranks))
                         : bits(0, banks_per_rank_.value() - 1);
  ++refreshes_begun_;
  scheduler_.bar(refresh_rank_, to_refresh_);
  scheduler_.hold_until(refresh_at_);
  refresh_at_ = never;
  is_stale_ = true;
}

[[gnu::noinline]] Channel::RefreshStep Channel::next_refresh_step() {
  const ChannelTiming& timing = scheduler_.timing();
  const Count base = refresh_rank_ * banks_per_rank_.value();
  RefreshStep first;
  for_each_bit(ranks_[refresh_rank_].open & to_refresh_, [&](int place) {
    const Cycles cycle = scheduler_.row_slot(timing.ready(precharge, base + place));
    if (cycle < first.cycle) first = {cycle, base + place, true};
  });
  if (first.closes) return first;
  const bool per_bank = config_->refresh == RefreshMode::per_bank;
  Cycles cycle = 0;
  for_each_bit(to_refresh_, [&](int place) {
    cycle = std::max(
        cycle, per_bank ? timing.bank_refresh_ready(base + place) : timing.rested(base + place));
  });
  return {scheduler_.row_slot(cycle), base + std::countr_zero(to_refresh_), false};
}

[[gnu::noinline]] void Channel::refresh(Cycles cycle) {
  const bool per_bank = config_->refresh == RefreshMode::per_bank;
  ChannelTiming& timing = scheduler_.timing();
  if (per_bank) {
    timing.note_bank_refresh(refresh_rank_, cycle);
    scheduler_.issue(activate, refresh_step_.bank, cycle);
  } else {
    scheduler_.take_bus(activate, cycle);
  }
  for_each_bit(std::exchange(to_refresh_, 0), [&](int place) {
    timing.rest_until(refresh_rank_ * banks_per_rank_.value() + place,
                      cycle + (per_bank ? config_->tRFC_PB : config_->tRFC).cycles);
  });
  scheduler_.bar(refresh_rank_, 0);
  ++counters_[dram_counter::refreshes];
  if (log_ != nullptr && per_bank) log("REFPB", refresh_step_.bank, cycle);
  if (log_ != nullptr && !per_bank) log_->add(log_channel_, cycle, cycle, {"REF", refresh_rank_});

  refresh_at_ = std::max(cycle + 1, (refreshes_begun_ + 1) * config_->refresh_interval());
}

[[gnu::noinline]] void Channel::log(const char* command, Count bank, Cycles cycle, Count row,
                                    Count column) {
  const Count place = banks_per_rank_.remainder(bank);
  log_->add(log_channel_, command_at_, cycle,
            {command, banks_per_rank_.quotient(bank), place / config_->banks_per_group,
             place % config_->banks_per_group, row, column});
}

}  // namespace xsim
