#include "components/dram/command_scheduler.hpp"

#include <utility>

namespace xsim {

CommandScheduler::CommandScheduler(const DramConfig& config)
    : contests_(config.ranks * dram_commands),
      keys_(config.ranks * config.banks_per_rank() * dram_commands),
      ranks_(static_cast<int>(config.ranks)),
      banks_per_rank_(static_cast<int>(config.banks_per_rank())),
      bank_count_(ranks_ * banks_per_rank_),
      by_age_(config.bank_order == BankOrder::oldest_first),
      has_two_buses_(config.dual_command_bus),
      has_stack_ids_(config.ranks_are_stack_ids),
      overtake_limit_(config.overtake_limit),
      timing_(config),
      slots_(config) {}

void CommandScheduler::toggle_want(DramCommand command, Count bank) {
  const Count rank = timing_.rank_of(bank);
  const Mask self = bit(bank - rank * banks_per_rank_);
  Contest& rivals = contest(rank, command);
  columns_changed_ |= is_column(command);
  rivals.wanting ^= self;
  if ((rivals.wanting & self) == 0) {
    rivals.ready &= ~self;
    if (rivals.ready == 0 || rivals.wanting == 0) rivals.forget();
  } else if (rivals.wanting == self || timing_.bank_ready(command, bank) <= rivals.cycle) {
    if (rivals.cycle < never && rivals.is_at_floor) {
      rivals.ready |= allowed_banks(command, rank, self);
    } else {
      rivals.forget();
    }
  }
}

void CommandScheduler::bar(Count rank, Mask banks) {
  barred_rank_ = rank;
  barred_ = banks;
  columns_changed_ = true;
  forget_all();
}

void CommandScheduler::keep_to(Count bank) {
  if (std::exchange(only_bank_, bank) != bank) forget_all();
}

void CommandScheduler::forget_all() {
  for (Contest& each : contests_) each.forget();
}

void CommandScheduler::forget_columns() {
  for (Count rank = 0; rank < ranks_; ++rank) {
    contest(rank, read_burst).forget();
    contest(rank, write_burst).forget();
  }
}

[[gnu::noinline]] void CommandScheduler::spread(DramCommand command, Count rank, Cycles cycle) {
  timing_.spread(command, rank, cycle);
  for (Count other = 0; other < ranks_; ++other) contest(other, command).forget();
}

/// Bursts of the same rank and direction are always ready before any that need a bus turnaround,
/// and would starve them.
void CommandScheduler::limit_overtaking(Count ranks) {
  int kinds = 0;
  for (Count rank = 0; rank < ranks; ++rank) {
    for (const DramCommand command : {read_burst, write_burst})
      kinds += contest(rank, command).wanting != 0 ? 1 : 0;
  }
  Count oldest = never;
  for (Count rank = 0; kinds > 1 && rank < ranks; ++rank) {
    for (const DramCommand command : {read_burst, write_burst}) {
      const Count* ages = &keys_[command * bank_count_ + rank * banks_per_rank_];
      for_each_bit(contest(rank, command).wanting & ~(rank == barred_rank_ ? barred_ : 0),
                   [&](int place) { oldest = std::min(oldest, ages[place]); });
    }
  }
  const Count youngest = std::min(never, oldest + overtake_limit_);
  if (std::exchange(youngest_allowed_, youngest) != youngest) forget_columns();
}

Cycles CommandScheduler::soonest() {
  return ranks_ == 1 ? soonest_among(1) : soonest_among(ranks_);
}

Cycles CommandScheduler::soonest_among(Count ranks) {
  if (std::exchange(columns_changed_, false) && by_age_) limit_overtaking(ranks);
  Cycles best = never;
  const auto is_known = [&](Count rank, DramCommand command) {
    return contest(rank, command).cycle >= bus_free_[is_column(command) ? 1 : 0];
  };
  // With several ranks, the cached results bound the search in the others.
  for (Count rank = 0; ranks > 1 && rank < ranks; ++rank) {
    for_each_command([&](DramCommand command) {
      best = std::min(best, is_known(rank, command) ? contest(rank, command).cycle : never);
    });
  }
  for (Count offset = 0, rank = ranks == 1 ? 0 : timing_.rank_of(last_served_); offset < ranks;
       ++offset) {
    for_each_command([&](DramCommand command) {
      if (!is_known(rank, command)) {
        const Cycles bound =
            std::max(bus_free_[is_column(command) ? 1 : 0], timing_.rank_ready(command, rank));
        if (bound > best) return contest(rank, command).forget();
        search(command, rank, bound);
      }
      best = std::min(best, contest(rank, command).cycle);
    });
    rank = rank + 1 == ranks ? 0 : rank + 1;
  }
  return best;
}

Mask CommandScheduler::allowed_banks(DramCommand command, Count rank, Mask banks) const {
  const Count base = rank * banks_per_rank_;
  banks &= ~(rank == barred_rank_ ? barred_ : 0);
  if (only_bank_ >= 0) banks &= timing_.rank_of(only_bank_) == rank ? bit(only_bank_ - base) : 0;
  if (youngest_allowed_ < never && is_column(command)) {
    const Count* ages = &keys_[command * bank_count_ + base];
    for_each_bit(banks, [&](int place) {
      banks &= ~(static_cast<Mask>(ages[place] > youngest_allowed_) << place);
    });
  }
  return banks;
}

Cycles CommandScheduler::on_bus(DramCommand command, Cycles cycle) const {
  if (is_column(command)) return slots_.first_start(command, cycle);
  return has_two_buses_ ? cycle : slots_.first_gap(cycle);
}

void CommandScheduler::search(DramCommand command, Count rank, Cycles bound) {
  Contest& rivals = contest(rank, command);
  const Mask banks = allowed_banks(command, rank, rivals.wanting);
  const Count base = rank * banks_per_rank_;
  const Cycles floor = on_bus(command, bound);
  Cycles cycle = floor;
  Mask ready = 0;
  if ((banks & (banks - 1)) == 0) {
    ready = banks;
    cycle = banks == 0 ? never : timing_.bank_ready(command, base + std::countr_zero(banks));
    cycle = cycle > floor ? on_bus(command, cycle) : floor;
  } else {
    const auto ready_by = [&](Cycles limit) {
      Cycles first = never;
      for_each_bit(banks, [&](int place) {
        const Cycles at = timing_.bank_ready(command, base + place);
        ready |= static_cast<Mask>(at <= limit) << place;
        first = std::min(first, at);
      });
      return first;
    };
    if (const Cycles first = ready_by(floor); ready == 0) ready_by(cycle = on_bus(command, first));
  }
  rivals.cycle = cycle;
  rivals.ready = ready;
  rivals.is_at_floor = cycle == floor;
}

/// Round robin starts after the bank last served. Within a bank, the older run goes first.
std::pair<Count, Count> CommandScheduler::first_in_order(DramCommand command, Count base,
                                                         Mask ready) const {
  const Count* keys = &keys_[command * bank_count_ + base];
  if (by_age_) {
    Count minimum = INT64_MAX;
    for_each_bit(ready, [&](int place) { minimum = std::min(minimum, keys[place] * 64 + place); });
    return {base + (minimum & 63), minimum};
  }
  const Count last = last_served_ - base;
  const Mask later = last >= 0 && last < banks_per_rank_ ? ready & ~bits(0, last) : 0;
  const Count place = std::countr_zero(later != 0 ? later : ready);
  return {base + place, (place - last + (place <= last ? bank_count_ : 0)) * 64 + keys[place]};
}

CommandScheduler::Choice CommandScheduler::choose(Cycles cycle) {
  return ranks_ == 1 ? choose_among(1, cycle) : choose_among(ranks_, cycle);
}

CommandScheduler::Choice CommandScheduler::choose_among(Count ranks, Cycles cycle) {
  Choice choice;
  Count minimum = INT64_MAX;
  for (Count rank = 0; rank < ranks; ++rank) {
    for_each_command([&](DramCommand command) {
      if (contest(rank, command).cycle != cycle) return;
      const auto [bank, order] =
          first_in_order(command, rank * banks_per_rank_, contest(rank, command).ready);
      if (order < minimum) choice = {command, bank};
      minimum = std::min(minimum, order);
    });
  }
  last_served_ = choice.bank;
  return choice;
}

void CommandScheduler::take_bus(DramCommand command, Cycles cycle) {
  const std::size_t bus = is_column(command) ? 1 : 0;
  bus_free_[bus] = cycle + 1;
  bus_free_[1 - bus] = std::max(bus_free_[1 - bus], has_two_buses_ ? cycle : cycle + 1);
}

Cycles CommandScheduler::issue(DramCommand command, Count bank, Cycles cycle, Count bursts) {
  const Count rank = timing_.rank_of(bank);
  take_bus(command, cycle);
  if (!is_column(command)) {
    timing_.issue(command, bank, cycle, cycle);
    contest(rank, command).forget();
    if (has_stack_ids_) spread(command, rank, cycle);
    return cycle;
  }
  const Cycles last = cycle + (bursts - 1) * slots_.period(command);
  timing_.issue(command, bank, cycle, last);
  slots_.book(command, cycle, last);
  if (last > cycle) bus_free_[1] = std::min(slots_.first_start(command, cycle + 1), last + 1);
  columns_changed_ = true;
  if (last > cycle && !has_two_buses_) {
    forget_all();
  } else {
    forget_columns();
    Contest& closing = contest(rank, precharge);
    if ((closing.ready & bit(bank - rank * banks_per_rank_)) != 0) closing.forget();
  }
  return last;
}

}  // namespace xsim
