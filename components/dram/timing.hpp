#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "components/dram/timing_rules.hpp"

namespace xsim {

/// When each bank of a channel may take each command. Banks are numbered rank by rank, and in a
/// rank group by group.
class ChannelTiming {
 public:
  explicit ChannelTiming(const DramConfig& config);

  [[nodiscard]] Count rank_of(Count bank) const { return banks_[bank].rank; }
  /// What the rules across a rank allow, and what those of one bank and its group allow.
  [[nodiscard]] Cycles rank_ready(DramCommand command, Count rank) const {
    return ranks_[rank].ready[command];
  }
  [[nodiscard]] Cycles bank_ready(DramCommand command, Count bank) const {
    const Bank& state = banks_[bank];
    return std::max(state.ready[command], groups_[state.group][command]);
  }
  [[nodiscard]] Cycles ready(DramCommand command, Count bank) const {
    return std::max(rank_ready(command, rank_of(bank)), bank_ready(command, bank));
  }
  /// A per-bank refresh obeys the rules of an activate too.
  [[nodiscard]] Cycles bank_refresh_ready(Count bank) const {
    return std::max(ready(activate, bank), ranks_[rank_of(bank)].bank_refresh_ready);
  }
  /// When the bank's own timing allows an activate, ignoring the other banks.
  [[nodiscard]] Cycles rested(Count bank) const { return banks_[bank].ready[activate]; }

  /// Records `command` at `first`. A run of bursts repeats it up to `last`, and leaves it to
  /// BurstSlots to fit the same command of other bank groups in between.
  void issue(DramCommand command, Count bank, Cycles first, Cycles last) {
    switch (command) {
      case activate: return apply<activate>(bank, first, last);
      case precharge: return apply<precharge>(bank, first, last);
      case read_burst: return apply<read_burst>(bank, first, last);
      case write_burst: return apply<write_burst>(bank, first, last);
    }
  }
  /// Records the constraints that a per-bank refresh adds to those of an activate.
  void note_bank_refresh(Count rank, Cycles cycle);
  /// Applies the constraints of a row command of `rank` at `cycle` to every stack ID.
  void spread(DramCommand command, Count rank, Cycles cycle);
  /// Closes the bank as soon as the rules allow, without a command.
  void auto_precharge(Count bank) { rest_until(bank, banks_[bank].ready[precharge] + precharge_); }
  /// A refresh keeps the bank from opening until `until`.
  void rest_until(Count bank, Cycles until) { hold(banks_[bank].ready[activate], until); }

 private:
  using CommandCycles = std::array<Cycles, dram_commands>;

  struct Bank {
    CommandCycles ready{};
    std::int32_t group = 0;
    std::int32_t rank = 0;
  };

  struct Rank {
    CommandCycles ready{};
    Cycles bank_refresh_ready = 0;
    std::size_t activates = 0;
    std::array<Cycles, 32> recent_activates{};
  };

  static void hold(Cycles& ready, Cycles until) { ready = std::max(ready, until); }

  template <DramCommand command>
  void apply(Count index, Cycles first, Cycles last) {
    Bank& bank = banks_[index];
    Rank& rank = ranks_[bank.rank];
#pragma GCC unroll 32
    for (std::size_t i = 0; i < timing_rules.size(); ++i) {
      const TimingRule& rule = timing_rules[i];
      if (rule.first != command) continue;
      if (rule.within == TimingRule::same_bank) {
        hold(bank.ready[rule.then], last + gaps_[i]);
      } else if (rule.within == TimingRule::same_group) {
        hold(groups_[bank.group][rule.then], last + gaps_[i]);
      } else if (rule.within == TimingRule::same_rank) {
        hold(rank.ready[rule.then], (rule.then == command ? first : last) + gaps_[i]);
      } else if (ranks_.size() > 1) {
        hold_other_ranks(rank, rule.then, last + gaps_[i]);
      }
    }
    if (command == activate) note_activate(rank, first);
  }
  void hold_other_ranks(const Rank& own, DramCommand command, Cycles until);
  void note_activate(Rank& rank, Cycles cycle) const;

  std::vector<Bank> banks_;
  std::vector<CommandCycles> groups_;
  std::vector<Rank> ranks_;
  /// The gap of each of `timing_rules`.
  std::array<Cycles, timing_rules.size()> gaps_{};
  Cycles four_activates_;
  Cycles thirty_two_activates_;
  Cycles precharge_;
  Cycles refresh_to_activate_;
  Cycles refresh_to_refresh_;
};

}  // namespace xsim
