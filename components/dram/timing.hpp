#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "components/dram/dram_config.hpp"

namespace xsim {

enum DramCommand : std::uint8_t { activate, precharge, read_burst, write_burst };
constexpr std::size_t dram_commands = 4;

/// A cycle for each command.
using CommandCycles = std::array<Cycles, dram_commands>;

/// When each bank of a channel may take each command. Banks are numbered rank by rank, and in a
/// rank group by group.
class ChannelTiming {
 public:
  explicit ChannelTiming(const DramConfig& config);

  /// What the rules across a rank allow, and what those of one bank and its group allow.
  [[nodiscard]] Cycles rank_ready(DramCommand command, Count rank) const {
    return ranks_[rank].ready[command];
  }
  [[nodiscard]] Cycles bank_ready(DramCommand command, Count bank) const {
    const Bank& state = banks_[bank];
    return std::max(state.ready[command], groups_[state.group][command]);
  }
  [[nodiscard]] Cycles ready(DramCommand command, Count bank) const {
    return std::max(rank_ready(command, banks_[bank].rank), bank_ready(command, bank));
  }
  /// When the bank is closed and rested, whatever its neighbours do.
  [[nodiscard]] Cycles rested(Count bank) const { return banks_[bank].ready[activate]; }

  /// Records `command` at `first`. A run of bursts repeats it up to `last`, and leaves it to
  /// BurstSlots to fit the same command of other bank groups in between.
  void issue(DramCommand command, Count bank, Cycles first, Cycles last);
  /// Closes the bank as soon as the rules allow, without a command.
  void auto_precharge(Count bank);
  /// A refresh keeps the bank from opening until `until`.
  void rest_until(Count bank, Cycles until) {
    banks_[bank].ready[activate] = std::max(banks_[bank].ready[activate], until);
  }

 private:
  enum Scope { same_bank, same_group, same_rank, other_ranks, scopes };

  struct Bank {
    CommandCycles ready{};
    Count group = 0;
    Count rank = 0;
  };

  struct Rank {
    CommandCycles ready{};
    std::array<Cycles, 32> recent_activates{};
    std::size_t activates = 0;
  };

  /// The least gap from a command, in a scope, to each later command.
  std::array<std::array<CommandCycles, scopes>, dram_commands> gaps_{};
  Cycles four_activates_;
  Cycles thirty_two_activates_;
  std::vector<Bank> banks_;
  std::vector<CommandCycles> groups_;
  std::vector<Rank> ranks_;
};

}  // namespace xsim
