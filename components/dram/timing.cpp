#include "components/dram/timing.hpp"

namespace xsim {
namespace {

/// The gap where no rule applies.
constexpr Cycles unconstrained = -never;

void hold_back(CommandCycles& ready, Cycles from, const CommandCycles& gaps) {
  for (std::size_t i = 0; i < dram_commands; ++i) ready[i] = std::max(ready[i], from + gaps[i]);
}

}  // namespace

ChannelTiming::ChannelTiming(const DramConfig& config)
    : four_activates_(config.tFAW.cycles),
      thirty_two_activates_(config.t32AW.cycles),
      groups_(config.ranks * config.bank_groups),
      ranks_(config.ranks) {
  struct Rule {
    DramCommand first;
    DramCommand then;
    Scope within;
    Cycles gap;
  };
  const Cycles burst = config.burst_cycles;
  const Cycles write_end = config.CWL.cycles + burst;
  const Cycles read_to_write = config.CL.cycles + burst + config.tRTRS.cycles - config.CWL.cycles;
  const std::array<Rule, 21> rules{{
      {activate, read_burst, same_bank, config.tRCD.cycles},
      {activate, write_burst, same_bank, config.tRCD_WR.cycles},
      {activate, precharge, same_bank, config.tRAS.cycles},
      {activate, activate, same_bank, config.tRC.cycles},
      {activate, activate, same_group, config.tRRD_L.cycles},
      {activate, activate, same_rank, config.tRRD_S.cycles},
      {precharge, activate, same_bank, config.tRP.cycles},
      {precharge, precharge, same_rank, config.tPPD.cycles},
      {read_burst, precharge, same_bank, config.tRTP.cycles},
      {read_burst, read_burst, same_group, config.long_spacing(false)},
      {read_burst, read_burst, same_rank, config.short_spacing()},
      {read_burst, read_burst, other_ranks, burst + config.tRTRS.cycles},
      {read_burst, write_burst, same_rank, read_to_write},
      {read_burst, write_burst, other_ranks, read_to_write},
      {write_burst, precharge, same_bank, write_end + config.tWR.cycles},
      {write_burst, write_burst, same_group, config.long_spacing(true)},
      {write_burst, write_burst, same_rank, config.short_spacing()},
      {write_burst, write_burst, other_ranks, burst},
      {write_burst, read_burst, same_group, write_end + config.tWTR_L.cycles},
      {write_burst, read_burst, same_rank, write_end + config.tWTR_S.cycles},
      {write_burst, read_burst, other_ranks, write_end + config.tRTRS.cycles - config.CL.cycles},
  }};
  for (auto& by_scope : gaps_) {
    for (CommandCycles& gaps : by_scope) gaps.fill(unconstrained);
  }
  for (const Rule& rule : rules)
    gaps_[rule.first][rule.within][rule.then] = std::max<Cycles>(1, rule.gap);

  for (Count bank = 0; bank < config.ranks * config.banks_per_rank(); ++bank) {
    banks_.push_back({{}, bank / config.banks_per_group, bank / config.banks_per_rank()});
  }
  for (Rank& rank : ranks_) rank.recent_activates.fill(unconstrained);
}

void ChannelTiming::issue(DramCommand command, Count bank_index, Cycles first, Cycles last) {
  const auto& gaps = gaps_[command];
  Bank& bank = banks_[bank_index];
  Rank& rank = ranks_[bank.rank];
  const Cycles repeat = std::max(rank.ready[command], first + gaps[same_rank][command]);
  hold_back(bank.ready, last, gaps[same_bank]);
  hold_back(groups_[bank.group], last, gaps[same_group]);
  hold_back(rank.ready, last, gaps[same_rank]);
  rank.ready[command] = repeat;
  if (command == activate) {
    auto& recent = rank.recent_activates;
    recent[rank.activates++ % recent.size()] = first;
    rank.ready[activate] =
        std::max({repeat, recent[(rank.activates - 4) % recent.size()] + four_activates_,
                  recent[rank.activates % recent.size()] + thirty_two_activates_});
  } else if (command != precharge) {
    for (Rank& other : ranks_) {
      if (&other != &rank) hold_back(other.ready, last, gaps[other_ranks]);
    }
  }
}

void ChannelTiming::auto_precharge(Count bank) {
  CommandCycles& ready = banks_[bank].ready;
  hold_back(ready, ready[precharge], gaps_[precharge][same_bank]);
}

}  // namespace xsim
